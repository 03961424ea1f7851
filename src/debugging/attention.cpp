#include "debugging/attention.h"

#include <algorithm>

#include "code/code.h"
#include "debugging/diversions.h"
#include "debugging/vital_methods.h"
#include "deoptimization/interpreter_frame.h"
#include "intrinsics/intrinsics.h"
#include "loading/loader.h"
#include "machine/stubs.h"
#include "optimizer/broker/broker.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"
#include "tiering/installed/optimized_code.h"

namespace ijen::debugging {
namespace {

bool is_equivalent_to_current(const Method& method) {
  return !method.has_mark(Method::kSuperseded) || !method.history()->is_obsolete;
}

// Breakpoints are set in a method's newest version. A frame can move to that if it has the same bytecode.
void adopt_newest_version(const JavaFrame& frame) {
  Method& method = frame.method();
  if (method.has_mark(Method::kSuperseded) && is_equivalent_to_current(method))
    make_interpreter_frame(frame.base(), method.current(), frame.bci(), operand_depth(frame));
}

// Gives the attention word for the thread's newest frame, which is of that method.
uint32_t attention_needed(Thread& thread, Method& method) {
  if (thread.java.debug.is_interpreted) return kEachInstruction;
  if (is_equivalent_to_current(method) && method.current().has_mark(Method::kWatched))
    return kEachInstruction | Meta(observer->stops_in(method.current())).bits();
  return observer->awaits_end_of_frame(thread) ? kEnd : 0;
}

void report_return(Thread& thread, const JavaFrame& frame) {
  const MethodInfo& info = *frame.method().info;
  const int result_slots = slot_count(info.result);
  const Value result =
      result_slots != 0 ? frame.local(frame::operand_slot(info, operand_depth(frame) - result_slots)) : Value();
  observer->frame_leaving(thread, &result);
}

bool may_catch_own_throw(const Code& code) {
  bool has_handler = false;
  bool has_throw = false;
  for (const Method* method : code.optimized_info()->parsed) {
    has_handler |= method->file().handler_count(*method->info) != 0;
    for_each_instruction(method->code(), [&](Instruction instruction) { has_throw |= instruction.op() == Op::athrow; });
  }
  return has_handler && has_throw;
}

}  // namespace

void ask_for_attention(const JavaFrame& frame) {
  if (frame.optimized_site() != nullptr) {
    if (frame.code().optimized_info()->state != OptimizedInfo::State::Invalid)
      invalidate_code_for_agent([&](const Code& code) { return &code == &frame.code(); });
  } else if (!frame.method().is(acc::kNative)) {
    attention_of(frame) = (attention_of(frame) & kLowBits) | kEachInstruction;
  }
}

void set_interpreted(Thread& thread, bool is_interpreted) {
  const bool begins = is_interpreted && !thread.java.debug.is_interpreted;
  thread.java.debug.is_interpreted = is_interpreted;
  if (!begins) return;
  for (const JavaFrame& frame : JavaStack(thread)) ask_for_attention(frame);
}

void review_frames(Thread& thread, bool is_interpreted) {
  thread.java.debug.is_interpreted = is_interpreted;
  bool has_valid_optimized_frame = false;
  for (const JavaFrame& frame : JavaStack(thread)) {
    if (frame.optimized_site() != nullptr) {
      has_valid_optimized_frame |= frame.code().optimized_info()->state != OptimizedInfo::State::Invalid;
    } else if (is_interpreted || frame.method().current().has_mark(Method::kWatched)) {
      ask_for_attention(frame);
    }
  }
  if (!is_interpreted || !has_valid_optimized_frame) return;
  at_safepoint(thread, "DebugThread", [&](std::span<Thread* const> /*threads*/) {
    for (const JavaFrame& frame : JavaStack(thread)) ask_for_attention(frame);
  });
}

void watch_methods(std::span<Thread* const> threads, std::span<Method* const> methods) {
  if (methods.empty()) return;
  auto is_watched = [](Method* method) { return method->current().has_mark(Method::kWatched); };
  ++interventions;
  for (Method* method : methods) method->marks |= Method::kWatched;
  review_object_constructor();
  // Code keeps no list of the intrinsics that it has used.
  const bool may_lose_intrinsics =
      std::ranges::any_of(methods, [](const Method* method) { return method->holder->loader->is_boot(); });
  invalidate_code_for_agent([&](const Code& code) {
    return may_lose_intrinsics || std::ranges::any_of(code.optimized_info()->parsed, is_watched);
  });
  for (Method* method : methods) method->entry = Method::first_call_entry;
  for (const Thread* thread : threads) {
    for (const JavaFrame& frame : JavaStack(*thread)) {
      if (is_watched(&frame.method())) ask_for_attention(frame);
    }
  }
}

void unwatch_method(Method& method) {
  method.marks &= ~Method::kWatched;
  if (!method.has_mark(Method::kSuperseded)) method.entry = Method::first_call_entry;
}

void watch_exceptions() {
  ++interventions;
  invalidate_code_for_agent([](const Code& code) { return may_catch_own_throw(code); });
}

void attend(Thread& thread, Resumption& resumption) {
  const JavaFrame frame(thread.anchor);
  uint8_t* stack_pointer = frame.base() - frame::size_of(*frame.method().info);
  if (frame.is_compiled()) {
    make_interpreter_frame(frame.base(), frame.method(), frame.bci(), operand_depth(frame));
    resumption = {frame.base(), stack_pointer, shared_entries.interpreter_resume};
    return;
  }
  adopt_newest_version(frame);
  const bool returns = is_return(Op{frame.method().code()[frame.bci()]});
  // The debugger may ask to end the frame in answer to any of these events, and then gets no more of them.
  if ((attention_of(frame) & kEntry) != 0 && !is_diverted(thread)) observer->frame_entered(thread);
  if (!is_diverted(thread)) observer->before_instruction(thread);
  if (returns && !is_diverted(thread)) report_return(thread, frame);
  if (is_diverted(thread)) {
    resumption = divert(thread);
    return;
  }
  if (!returns && !deliver_async_exception(thread).ok()) {
    resumption = throwing_at(thread.anchor);
    return;
  }
  // Others change what is needed only at a safepoint, and none comes between here and the instruction.
  attention_of(frame) = attention_needed(thread, frame.method());
  resumption = {frame.base(), stack_pointer, shared_entries.interpreter_attended};
}

const void* interpreted_entry_of(Method& method) {
  if (method.info->code_length == 0 || method.has_mark(Method::kSuperseded)) return method.entry;
  return is_vital_intrinsic(method) ? address_of(Stub::EnterVitalMethod) : shared_entries.interpreter_uncounted;
}

Value run_native(Thread& thread, Method& method, Value* arguments) {
  if (thread.java.debug.is_interpreted) observer->frame_entered(thread);
  const Value result = method.extras_if_any->native_body.load()(thread, method, arguments);
  if (!thread.java.debug.is_interpreted) return result;
  HandleScope scope(thread);
  const bool is_object = method.info->result == BasicType::Reference && !thread.has_exception();
  const Handle<> object = scope.root(is_object ? result.ref() : nullptr);
  observer->frame_leaving(thread, thread.has_exception() ? nullptr : &result);
  return is_object ? Value(object.get()) : result;
}

std::optional<Resumption> divert_exception(Thread& thread, bool is_caught) {
  const JavaFrame frame(thread.anchor);
  if (frame.method().is(acc::kNative) || attention_of(frame) == 0) return std::nullopt;
  if (!is_caught && !is_diverted(thread)) observer->frame_leaving(thread, nullptr);
  if (!is_diverted(thread)) return std::nullopt;
  thread.exception = nullptr;
  return divert(thread);
}

}  // namespace ijen::debugging
