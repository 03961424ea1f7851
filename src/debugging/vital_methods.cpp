#include "debugging/vital_methods.h"

#include "intrinsics/intrinsics.h"
#include "loading/class_space.h"
#include "machine/stubs.h"
#include "object/known.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"

namespace ijen {
namespace {

Method& object_constructor() { return *declared_like(*loaded_class(KnownClass::Object), KnownMethod::Object_new); }

// Calling a vital method would come back here, so this stand-in is called instead. It has no frame, and jumps to the
// entry in its third argument, for the method in its second.
Method& go_between() {
  static Method* const method = [] {
    auto* made = metaspace::permanent().make<Method>();
    made->entry = address_of(Stub::EnterGivenMethod);
    made->info = metaspace::permanent().make<MethodInfo>();
    return made;
  }();
  return *method;
}

Throws<Value> interpret(Thread& thread, Method& method, Handle<> receiver) {
  const Value slots[Thread::kRegisterArguments] = {receiver.get(), Meta(&method).bits(),
                                                   reinterpret_cast<uintptr_t>(shared_entries.interpreter_uncounted)};
  const Value result = call_with_slots(thread, go_between(), slots, std::size(slots));
  if (thread.has_exception()) return Thrown{};
  return result;
}

}  // namespace

Throws<> debugging::run_object_constructor(Thread& thread, Handle<> object) {
  if (thread.java.debug.is_interpreted || object->klass().has(trait::kRunsObjectConstructor))
    TRY(interpret(thread, object_constructor(), object));
  if (object->klass().has(trait::kFinalizable)) TRY(register_finalizer(thread, object));
  return {};
}

void debugging::review_object_constructor() {
  if (!must_run_its_bytecode(object_constructor())) return;
  for_each_enlisted_class([](Class& klass) { klass.traits |= trait::kRunsObjectConstructor; });
}

Throws<Value> debugging::run_vital_method(Thread& thread, Method& method, Handle<> receiver) {
  if (method.is_constructor()) {
    TRY(run_object_constructor(thread, receiver));
    return Value();
  }
  // The bytecode reads the referent with no barrier. With this root, a marking sees it whenever that starts.
  HandleScope scope(thread);
  scope.root(barrier::load_weak(known::Reference_referent.address(receiver)));
  return interpret(thread, method, receiver);
}

}  // namespace ijen
