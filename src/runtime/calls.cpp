#include "runtime/calls.h"

#include <cassert>
#include <vector>

#include "base/float_mode.h"
#include "base/imaged.h"
#include "code/shared_code.h"
#include "object/dispatch.h"
#include "runtime/allocation.h"
#include "runtime/class_supplier.h"
#include "runtime/exceptions.h"
#include "runtime/selection_errors.h"

namespace ijen {

Value call_with_slots(Thread& thread, Method& method, const Value* slots, size_t count) {
  using CallStub = Value (*)(Thread*, Method*, const Value*, size_t);
  return reinterpret_cast<CallStub>(const_cast<void*>(shared_entries.call_from_cpp))(&thread, &method, slots, count);
}

Throws<Value> call_java(Thread& thread, Method& method, Arguments arguments) {
  checks::may_reach_safepoint();
  assert(!thread.has_exception() && thread.is_running());
  // The stub loads all the argument registers.
  auto* slots = static_cast<Value*>(alloca((2 * arguments.size() + Thread::kRegisterArguments) * sizeof(Value)));
  size_t count = 0;
  for (const Argument& argument : arguments) {
    slots[count] = argument.value();
    count += argument.is_wide() ? 2 : 1;
  }
  assert(count == method.info->argument_slots);
  const InJavaFloatMode float_mode;
  const Value result = call_with_slots(thread, method, slots, count);
  if (thread.has_exception()) return Thrown{};
  return result;
}

Throws<Value> call_virtual(Thread& thread, Method& resolved, Arguments arguments) {
  const Ref<> receiver = arguments[0].value().ref();
  if (!receiver) return raise(thread, JavaError::NullPointer);
  Method* target = resolved.is_dispatched() ? select_method(receiver->klass(), resolved) : &resolved;
  if (target == nullptr) return raise_selection_error(thread, receiver->klass(), resolved);
  return call_java(thread, *target, arguments);
}

Throws<Method*> known_method(Thread& thread, KnownMethod id) {
  static constinit Meta<Method> found_methods[static_cast<int>(KnownMethod::Count)];
  checks::may_reach_safepoint();
  Meta<Method>& kept = found_methods[static_cast<int>(id)];
  if (Method* found = kept.acquire()) return found;
  Class* holder = TRY(class_supplier->known_class(thread, known::holder_of(id)));
  const std::string_view name = known::name_of(id), descriptor = known::descriptor_of(id);
  Method* found = lookup_method(*holder, Name(name), Name(descriptor));
  if (found == nullptr) return raise(thread, JavaError::NoSuchMethod, "{}.{}{}", holder->name.text(), name, descriptor);
  kept.release(found);
  return found;
}

Throws<Value> upcall(Thread& thread, KnownMethod id, Arguments arguments) {
  Method* target = TRY(known_method(thread, id));
  if (!target->is_static() && !target->is_constructor()) return call_virtual(thread, *target, arguments);
  TRY(class_supplier->initialize(thread, *target->holder));
  return call_java(thread, *target, arguments);
}

Throws<Ref<>> upcall_constructor(Thread& thread, KnownMethod id, Arguments arguments) {
  Method* constructor = TRY(known_method(thread, id));
  TRY(class_supplier->initialize(thread, *constructor->holder));
  HandleScope scope(thread);
  const Handle<> object = scope.root(TRY(new_instance(thread, *constructor->holder)));
  std::vector<Argument> all{object};
  all.insert(all.end(), arguments.begin(), arguments.end());
  TRY(call_java(thread, *constructor, Arguments(all.data(), all.size())));
  return object.get();
}

}  // namespace ijen
