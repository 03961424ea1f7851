#include "jdk/live_frames.h"

#include <set>

#include "code/frame_layout.h"
#include "debugging/diversions.h"
#include "debugging/locals.h"
#include "jdk/object_arrays.h"
#include "runtime/calls.h"
#include "verify/operand_sources.h"
#include "verify/slot_effect.h"
#include "verify/slot_kinds.h"

namespace ijen {
namespace {

using Held = SiteContents::Held;

constexpr int32_t kInterpretedMode = 1, kCompiledMode = 2;

// Only a slot that the collector updates is read as a reference.
std::vector<Held> slots_in_memory(HandleScope& handles, const JavaFrame& frame) {
  std::set<const void*> references;
  frame.visit_references([&](StoredRef& place) { references.insert(&place); });
  std::vector<Held> slots;
  for (FrameSlot slot{0}; slot < frame.method().info->max_locals + debugging::operand_depth(frame); ++slot) {
    if (references.contains(frame.base() + frame::slot_offset(slot))) {
      slots.push_back({.object = handles.root(frame.local(slot).ref()), .is_reference = true});
    } else {
      slots.push_back({.number = frame.local(slot)});
    }
  }
  return slots;
}

// The value that a load or a constant has pushed.
Held pushed_by(Instruction instruction, const ClassFile& file, std::span<const Held> locals) {
  const Op op = instruction.op();
  if (is_local_load(op)) return locals[instruction.local()];
  if (is_int_constant(op)) return {.number = op - Op::iconst_0};
  if (is_between(op, Op::lconst_0, Op::lconst_1)) return {.number = int64_t{op - Op::lconst_0}};
  if (is_between(op, Op::fconst_0, Op::fconst_2)) return {.number = static_cast<float>(op - Op::fconst_0)};
  if (is_between(op, Op::dconst_0, Op::dconst_1)) return {.number = static_cast<double>(op - Op::dconst_0)};
  if (op == Op::bipush || op == Op::sipush) return {.number = instruction.immediate()};
  if (is_ldc(op)) {
    const Tag tag = file.tag(instruction.pool_index());
    if (tag >= Tag::Integer && tag <= Tag::Double) return {.number = file.number_bits(instruction.pool_index())};
  }
  return {};
}

// Across a call, baseline code leaves out of its frame the operands that are constants or copies of locals.
void add_deferred_operands(const JavaFrame& frame, size_t slots_with_arguments, std::vector<Held>& slots) {
  const Method& method = frame.method();
  const Instruction call(method.code().data(), frame.bci());
  if (!is_invocation(call.op())) return;
  const OperandSources sources(method.file(), *method.info, call.bci());
  while (slots.size() + slot_effect(method.file(), call).pops < slots_with_arguments) {
    const std::optional<Bci> source =
        sources.source(call.bci(), static_cast<int>(slots_with_arguments - 1 - slots.size()));
    slots.push_back(source ? pushed_by({method.code().data(), *source}, method.file(), slots) : Held());
  }
}

std::vector<Held> slots_of(HandleScope& handles, const JavaFrame& frame) {
  if (frame.optimized_site() == nullptr) return slots_in_memory(handles, *ReadableFrame(frame));
  return SiteContents(handles, frame).scopes.rbegin()[static_cast<ptrdiff_t>(debugging::scope_of(frame))].slots;
}

Throws<Ref<>> show_slot(Thread& thread, std::span<const Held> slots, std::span<const SlotKind> kinds, size_t slot) {
  if (slots[slot].is_reference || kinds[slot] == SlotKind::Reference) return slots[slot].object.get();
  int64_t bits = 0;
  if (kinds[slot] == SlotKind::Narrow) bits = slots[slot].number.as<int32_t>();
  if (kinds[slot] == SlotKind::WideEnd && kinds[slot - 1] == SlotKind::Wide)
    bits = slots[slot - 1].number.as<int64_t>();
  return TRY(upcall(thread, KnownMethod::LiveStackFrameInfo_asPrimitive, {bits})).ref();
}

Throws<> describe_slots(Thread& thread, Handle<> info, const JavaFrame& frame) {
  HandleScope handles(thread);
  const Method& method = frame.method();
  std::vector<Held> slots = slots_of(handles, frame);
  std::vector<SlotKind> kinds = slot_kinds_at(method.file(), *method.info, frame.bci());
  if (frame.is_compiled() && frame.optimized_site() == nullptr) add_deferred_operands(frame, kinds.size(), slots);
  kinds.resize(slots.size());
  auto show = [&](size_t first, size_t end) {
    return build_array(thread, KnownClass::Object, end - first,
                       [&](size_t i) { return show_slot(thread, slots, kinds, first + i); });
  };
  TRY(store_result(info, known::LiveStackFrameInfo_locals, show(0, method.info->max_locals)));
  return store_result(info, known::LiveStackFrameInfo_operands, show(method.info->max_locals, slots.size()));
}

}  // namespace

Throws<> describe_live_frame(Thread& thread, Handle<> info, const JavaFrame& frame) {
  known::LiveStackFrameInfo_mode.set(info, frame.is_compiled() ? kCompiledMode : kInterpretedMode);
  if (!frame.method().is(acc::kNative)) TRY(describe_slots(thread, info, frame));
  HandleScope handles(thread);
  std::vector<Handle<>> monitors;
  for (const LockEntry& entry : frame.locks(thread)) monitors.push_back(handles.root(entry.object));
  return store_result(info, known::LiveStackFrameInfo_monitors, array_of(thread, KnownClass::Object, monitors));
}

}  // namespace ijen
