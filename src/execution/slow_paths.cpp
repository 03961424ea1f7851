#include "execution/slow_paths.h"

#include "base/flags.h"
#include "baseline/reports.h"
#include "code/frame_layout.h"
#include "continuations/monitor_waits.h"
#include "debugging/attention.h"
#include "debugging/vital_methods.h"
#include "execution/entries.h"
#include "execution/filled_arrays.h"
#include "journal/faults.h"
#include "linking/instructions.h"
#include "loading/access.h"
#include "loading/resolve.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "runtime/native_memory.h"
#include "runtime/selection_errors.h"
#include "runtime/threads.h"
#include "thread/stack_walk.h"
#include "tiering/policy.h"
#include "tiering/sampling.h"

namespace ijen::slow_path {
namespace {

Value failure(Thrown /*thrown*/) { return {}; }

// The locks of java.util.concurrent must not be left half changed, so they may finish in a reserve below the limit.
bool may_use_reserved_stack(Thread& thread, uintptr_t stack_pointer) {
  if (stack_pointer < thread.stack.limit - ThreadStack::kReserved) return false;
  constexpr int kMostFramesSearched = 16;
  int searched = 0;
  for (const JavaFrame& frame : JavaStack(thread)) {
    if (frame.method().has_hint(hint::kReservedStackAccess)) return true;
    ++searched;
    if (searched == kMostFramesSearched) break;
  }
  return false;
}

uint32_t frame_id(Thread& thread) { return JavaFrame(thread.anchor).id(); }

}  // namespace

Value link_instruction(Thread& thread, Value word, Value /*unused*/) {
  return ijen::link_instruction(thread, meta<int32_t>(word)).take();
}

Value resolve_call(Thread& thread, Value receiver_class, Value cache) {
  return find_call_target(thread, meta<Class>(receiver_class), meta<InlineCache>(cache)).take();
}

Value load_constant(Thread& thread, Value /*unused*/, Value /*unused*/) { return ijen::load_constant(thread).take(); }

Value allocate_multi_array(Thread& thread, Value last_length, Value /*unused*/) {
  return ijen::allocate_multi_array(thread, reinterpret_cast<const Value*>(last_length.bits())).take();
}

Value allocate_instance(Thread& thread, Value /*unused*/, Value klass) {
  return new_instance(thread, *meta<Class>(klass)).take();
}

Value allocate_array(Thread& thread, Value length, Value klass) {
  return new_array_for_caller(thread, *meta<Class>(klass), length.as<int32_t>()).take();
}

Value register_for_finalization(Thread& thread, Value object, Value /*unused*/) {
  HandleScope scope(thread);
  (void)debugging::run_object_constructor(thread, scope.root(object.ref()));
  return {};
}

Value run_vital_method(Thread& thread, Value receiver, Value method) {
  HandleScope scope(thread);
  return debugging::run_vital_method(thread, *meta<Method>(method), scope.root(receiver.ref())).take();
}

Value poll(Thread& thread, Value /*unused*/, Value /*unused*/) {
  if ((thread.requests.load(std::memory_order_relaxed) & Thread::kSample) != 0) take_sample(thread);
  thread.poll();
  if (pay_for_stack(thread).ok()) (void)deliver_async_exception(thread);
  thread.reset_poll();
  return {};
}

// The method has not begun, so what is thrown here is thrown by the call.
Value check_entry(Thread& thread, Value /*unused*/, Value /*unused*/) {
  const Anchor caller = JavaFrame(thread.anchor).caller_anchor();
  const auto stack_pointer = reinterpret_cast<uintptr_t>(thread.anchor.return_address);
  if (stack_pointer < thread.stack.limit && !may_use_reserved_stack(thread, stack_pointer)) {
    thread.anchor = caller;
    return failure(raise_stack_overflow(thread));
  }
  poll(thread, {}, {});
  if (thread.has_exception()) thread.anchor = caller;
  return {};
}

Value enter_compiled_loop(Thread& thread, Value /*unused*/, Value /*unused*/) {
  const JavaFrame frame(thread.anchor);
  Method& method = frame.method();
  if (debugging::needs_attention(frame)) {
    method.countdown = INT16_MAX;
    return {};
  }
  const Code* code = compile_hot_method(method);
  if (code == nullptr) return {};
  const uint8_t* entry = code->entry_at(frame.bci());
  store_unaligned(frame.base() + frame::kContext, method.extras().cells);
  return reinterpret_cast<uintptr_t>(entry);
}

// Baseline code from the boot image reports even if the optimizer is off, and an image must hold no optimized code.
static bool heeds_reports() { return optimizer_is_on() && flags.MakeBootImage == nullptr; }

Value note_hot_call(Thread& thread, Value /*unused*/, Value /*unused*/) {
  if (heeds_reports()) consider_hot_call(thread, JavaFrame(thread.anchor));
  return {};
}

Value note_hot_loop(Thread& thread, Value /*unused*/, Value /*unused*/) {
  return heeds_reports() ? reinterpret_cast<uintptr_t>(consider_hot_loop(thread, JavaFrame(thread.anchor))) : 0;
}

// The exception is pending already.
Value rethrow(Thread& /*thread*/, Value /*unused*/, Value /*unused*/) { return {}; }

Value lock(Thread& thread, Value object, Value /*unused*/) {
  HandleScope scope(thread);
  continuations::enter_monitor_or_unmount(thread, scope.root(object.ref()));
  return {};
}

Value unlock(Thread& thread, Value object, Value /*unused*/) {
  if (exit_monitor(thread, object.ref(), frame_id(thread))) return {};
  return failure(raise(thread, JavaError::IllegalMonitorState));
}

Value wake_sleeper(Thread& /*thread*/, Value object, Value /*unused*/) {
  wake_monitor_sleeper(object.ref());
  return {};
}

Value leave_locked_frame(Thread& thread, Value /*unused*/, Value /*unused*/) {
  const JavaFrame frame(thread.anchor);
  const int expected = frame.method().is(acc::kSynchronized) ? 1 : 0;
  const int released = exit_monitors_of(thread, frame.id());
  if (released == expected) return {};
  return failure(raise(thread, JavaError::IllegalMonitorState));
}

Value throw_object(Thread& thread, Value throwable, Value /*unused*/) {
  return failure(thread.rethrow(throwable.ref()));
}

Value throw_null_pointer(Thread& thread, Value /*unused*/, Value /*unused*/) {
  // A call looks at its receiver before it is linked, but an error of linking comes first.
  const JavaFrame frame(thread.anchor);
  if (frame && !frame.method().is(acc::kNative) && !link_dispatched_call(thread).ok()) return {};
  return failure(raise(thread, JavaError::NullPointer));
}

Value throw_out_of_bounds(Thread& thread, Value index, Value array) {
  return failure(raise_out_of_bounds(thread, index.as<int32_t>(), array.ref<Array>()->length()));
}

Value throw_division_by_zero(Thread& thread, Value /*unused*/, Value /*unused*/) {
  return failure(raise(thread, JavaError::Arithmetic, "/ by zero"));
}

// The supertype that has the wanted class's name, and is another class. Null if there is none.
static const Class* find_twin(const Class& actual, const Class& wanted) {
  auto is_twin = [&](const Class& type) { return &type != &wanted && type.name == wanted.name; };
  for (const Class* type = &actual; type != nullptr; type = type->super) {
    if (is_twin(*type)) return type;
  }
  for (Class* other : actual.secondaries()) {
    if (is_twin(*other)) return other;
  }
  return nullptr;
}

Value throw_class_cast(Thread& thread, Value actual, Value wanted) {
  Class& from = *meta<Class>(actual);
  Class& to = *meta<Class>(wanted);
  HandleScope scope(thread);
  scope.root(from.mirror);
  const Thrown pending = raise(thread, JavaError::ClassCast, "class {} cannot be cast to class {} ({})",
                               from.java_name(), to.java_name(), describe_origins(from, to));
  if (const Class* twin = find_twin(from.innermost_element(), to.innermost_element()))
    note_same_name(thread, {twin}, to.innermost_element());
  return failure(pending);
}

Value throw_array_store(Thread& thread, Value actual, Value /*unused*/) {
  return failure(raise_text(thread, JavaError::ArrayStore, meta<Class>(actual)->java_name()));
}

Value throw_stack_overflow(Thread& thread, Value /*unused*/, Value /*unused*/) {
  return failure(raise_stack_overflow(thread));
}

Value throw_abstract_method(Thread& thread, Value /*unused*/, Value method) {
  if (meta<Method>(method)->has_mark(Method::kSuperseded))  // A redefinition has removed it.
    return failure(raise(thread, JavaError::NoSuchMethod, "'{}'", meta<Method>(method)->source_name()));
  return failure(raise(thread, JavaError::AbstractMethod, "Missing implementation of method '{}'",
                       meta<Method>(method)->source_name()));
}

Value throw_selection_error(Thread& thread, Value receiver_class, Value resolved) {
  return failure(raise_selection_error(thread, *meta<Class>(receiver_class), *meta<Method>(resolved)));
}

Value throw_wrong_special_receiver(Thread& thread, Value receiver_class, Value interface) {
  return failure(raise(thread, JavaError::IllegalAccess,
                       "Receiver class {} must be the current class or a subtype of interface {}",
                       meta<Class>(receiver_class)->java_name(), meta<Class>(interface)->java_name()));
}

Value throw_unsafe_fault(Thread& thread, Value /*unused*/, Value /*unused*/) {
  return failure(raise(thread, JavaError::Internal, "a fault occurred in an unsafe memory access operation"));
}

}  // namespace ijen::slow_path
