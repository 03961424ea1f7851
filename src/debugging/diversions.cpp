#include "debugging/diversions.h"

#include "classfile/descriptor.h"
#include "code/code.h"
#include "debugging/attention.h"
#include "debugging/locals.h"
#include "deoptimization/deoptimize.h"
#include "deoptimization/edits.h"
#include "deoptimization/interpreter_frame.h"
#include "machine/stubs.h"
#include "runtime/monitors.h"

namespace ijen::debugging {
namespace {

Instruction instruction_of(const JavaFrame& frame) { return {frame.method().code().data(), frame.bci()}; }

// Whether the caller's operands can be had back from the callee's arguments.
bool can_repeat_call(const JavaFrame& callee) {
  const JavaFrame caller = callee.caller();
  if (!caller || caller.method().is(acc::kNative)) return false;
  const bool is_inlined = caller.base() == callee.base();
  if (!is_inlined && Code::containing(*callee.caller_anchor().return_address)->kind() == CodeKind::CallStub)
    return false;  // The VM has made the call.
  // A method handle's primitive has dropped its last argument.
  const Instruction call = instruction_of(caller);
  return call.op() != Op::invokestatic || !caller.method().file().is_signature_polymorphic(call.pool_index());
}

// One for each slot that the call takes off the stack.
std::vector<Argument> arguments_of(HandleScope& scope, const JavaFrame& callee, const JavaFrame& caller) {
  std::vector<Argument> slots;
  auto add = [&](BasicType type) {
    const FrameSlot local{slots.size()};
    if (type != BasicType::Reference) {
      slots.insert(slots.end(), slot_count(type), Argument(BasicType::Int, callee.local(local)));
    } else {
      slots.emplace_back(scope.root(holds_reference(callee, local) ? callee.local(local).ref() : nullptr));
    }
  };
  const Instruction call = instruction_of(caller);
  const ClassFile& file = caller.method().file();
  const bool is_dynamic = call.op() == Op::invokedynamic;
  if (!is_dynamic && call.op() != Op::invokestatic) add(BasicType::Reference);
  const Name descriptor =
      is_dynamic ? file.dynamic(call.pool_index()).descriptor : file.member(call.pool_index()).descriptor;
  for (const std::string_view parameter : Parameters(descriptor.text())) add(basic_type_of(parameter[0]));
  return slots;
}

Resumption repeat_call(Thread& thread, const JavaFrame& callee) {
  const JavaFrame caller = callee.caller();
  HandleScope scope(thread);
  const std::vector<Argument> slots = arguments_of(scope, callee, caller);
  thread.anchor = callee.caller_anchor();
  if (caller.optimized_site() != nullptr)
    return deoptimize_to_repeat_call(thread, Arguments(slots.data(), slots.size()));
  Method& method = caller.method();
  int depth = operand_depth(caller);
  for (const Argument& slot : slots)
    store_unaligned(caller.base() + frame::slot_offset(frame::operand_slot(*method.info, depth++)), slot.value());
  make_interpreter_frame(caller.base(), method, caller.bci(), depth);
  attention_of(caller) = kEachInstruction;
  return {caller.base(), caller.base() - frame::size_of(*method.info), shared_entries.interpreter_resume};
}

bool ask_to_end(Thread& thread, const JavaFrame& frame, std::optional<KeptValue> result) {
  std::optional<DebuggerEdits::Diversion>& diversion = DebuggerEdits::of(thread).diversion;
  if (diversion) return false;
  diversion = {frame_count(thread), std::move(result)};
  ask_for_attention(frame);
  return true;
}

}  // namespace

int frame_count(const Thread& thread) {
  int count = 0;
  for (JavaFrame frame(thread.anchor); frame; frame = frame.caller()) ++count;
  return count;
}

bool ask_to_repeat_call(Thread& thread) {
  const JavaFrame frame(thread.anchor);
  if (frame.method().is(acc::kNative) || !can_repeat_call(frame)) return false;
  return ask_to_end(thread, frame, std::nullopt);
}

bool ask_to_return(Thread& thread, Value result) {
  const JavaFrame frame(thread.anchor);
  const Method& method = frame.method();
  if (method.is(acc::kNative)) return false;
  return ask_to_end(thread, frame, KeptValue(result, method.info->result == BasicType::Reference));
}

bool is_diverted(Thread& thread) {
  return thread.java.debug.edits != nullptr && thread.java.debug.edits->diversion &&
         thread.java.debug.edits->diversion->height == frame_count(thread);
}

Resumption divert(Thread& thread) {
  const JavaFrame frame(thread.anchor);
  std::optional<DebuggerEdits::Diversion>& diversion = thread.java.debug.edits->diversion;
  const std::optional<KeptValue> result = std::move(diversion->result);
  diversion.reset();
  if (!result) {
    observer->frame_dropped(thread);
    exit_monitors_of(thread, frame.id());
    return repeat_call(thread, frame);
  }
  const Value shown = result->get();
  observer->frame_leaving(thread, &shown);
  // The debugger may have changed its mind meanwhile.
  if (is_diverted(thread)) return divert(thread);
  exit_monitors_of(thread, frame.id());
  const Anchor caller = frame.caller_anchor();
  return {caller.frame, caller.return_address + 1, *caller.return_address, result->get()};
}

int operand_depth(const JavaFrame& frame) {
  if (frame.is_compiled()) return frame.code().site_at(frame.pc())->stack_depth;
  const int bottom = frame::slot_offset(frame::operand_slot(*frame.method().info, 0));
  return (bottom - load_unaligned<int32_t>(frame.base() + frame::kFreeSlot)) / frame::kSlotSize;
}

}  // namespace ijen::debugging
