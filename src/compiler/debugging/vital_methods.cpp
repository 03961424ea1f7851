#include "compiler/debugging/vital_methods.h"

#include "compiler/intrinsics.h"
#include "compiler/slow_paths.h"
#include "compiler/stubs.h"
#include "object/known.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/loading/class_space.h"

namespace ijen {
namespace {

Method& object_constructor() { return *loaded_class(KnownClass::Object)->declared_method(Name("<init>"), Name("()V")); }

// A call of the method itself would come back here. This one has no frame: it goes on to the entry that it is given.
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
  const Value result = call_stub(&thread, &go_between(), slots, std::size(slots));
  if (thread.has_exception()) return Thrown{};
  return result;
}

}  // namespace

Throws<> debugging::run_object_constructor(Thread& thread, Handle<> object) {
  if (thread.is_interpreted || object->klass().has(trait::kRunsObjectConstructor))
    TRY(interpret(thread, object_constructor(), object));
  if (object->klass().has(trait::kFinalizable)) TRY(register_finalizer(thread, object));
  return {};
}

void debugging::review_object_constructor() {
  if (!must_run_its_bytecode(object_constructor())) return;
  for_each_enlisted_class([](Class& klass) { klass.traits |= trait::kRunsObjectConstructor; });
}

Value slow_path::run_vital_method(Thread& thread, Value receiver, Value method) {
  HandleScope scope(thread);
  const Handle<> object = scope.root(receiver.ref());
  if (meta<Method>(method)->is_constructor()) {
    (void)debugging::run_object_constructor(thread, object);
    return {};
  }
  // The bytecode reads it with no barrier. With this root, a marking sees it whenever that starts.
  scope.root(barrier::load_weak(known::Reference_referent.address(object)));
  return interpret(thread, *meta<Method>(method), object).take();
}

}  // namespace ijen
