#include "debugging/locals.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "debugging/attention.h"
#include "deoptimization/edits.h"
#include "optimizer/builder/flow.h"
#include "verify/frame_map.h"
#include "verify/slot_kinds.h"

namespace ijen::debugging {
namespace {

DebuggerEdits::Frame& edits_of(Thread& owner, const JavaFrame& frame) {
  if (DebuggerEdits::Frame* edits = find_edits(owner, frame)) return *edits;
  ask_for_attention(frame);
  return DebuggerEdits::of(owner).frames.emplace_back(DebuggerEdits::Frame{frame.base(), frame.pc()});
}

}  // namespace

bool holds_value(const JavaFrame& frame, FrameSlot local) {
  const Method& method = frame.method();
  if (slot_kinds_at(method.file(), *method.info, frame.bci())[local] == SlotKind::Unset) return false;
  if (frame.optimized_site() == nullptr || local < method.info->argument_slots) return true;
  return BytecodeFlow(method.file(), *method.info, kFirstBci).live_at(frame.bci())[local];
}

bool holds_wide_value(const JavaFrame& frame, FrameSlot local) {
  const Method& method = frame.method();
  const SlotKind next = slot_kinds_at(method.file(), *method.info, frame.bci())[local + 1];
  return holds_value(frame, local) && next != SlotKind::Unset && next != SlotKind::Reference;
}

size_t scope_of(const JavaFrame& frame) {
  size_t outer = 0;
  for (JavaFrame at = frame.caller(); at && at.base() == frame.base(); at = at.caller()) ++outer;
  return outer;
}

LocalReading::LocalReading(HandleScope& handles, Thread* owner, const JavaFrame& frame, FrameSlot local)
    : base_(frame.base()), pc_(frame.pc()) {
  if (frame.optimized_site() == nullptr) {
    const bool is_reference = frame.method().is(acc::kNative) || holds_reference(frame, local);
    held_ = {frame.local(local), is_reference ? handles.root(frame.local(local).ref()) : nullptr, is_reference};
    return;
  }
  contents_.emplace(handles, frame);
  const DebuggerEdits::Frame* edits = owner != nullptr ? find_edits(*owner, frame) : nullptr;
  if (edits != nullptr) show_edits(*edits, *contents_);
  held_ = contents_->local(scope_of(frame), local);
  // An earlier reading may have made the objects already.
  if (awaits_objects() && edits != nullptr && !edits->objects.empty())
    held_ = contents_->hold(contents_->value_of(held_), true);
}

bool LocalReading::keep_objects(Thread* owner, const JavaFrame& frame) {
  if (owner == nullptr) {
    held_ = contents_->hold(contents_->value_of(held_), true);
    return true;
  }
  if (frame.base() != base_ || frame.pc() != pc_) return false;
  DebuggerEdits::Frame& edits = edits_of(*owner, frame);
  if (edits.objects.empty()) {
    for (const SiteContents::Eliminated& object : contents_->eliminated)
      edits.objects.emplace_back(object.made.get(), true);
  }
  held_ = contents_->hold(edits.objects[held_.eliminated].get(), true);
  return true;
}

void write_local(Thread& owner, const JavaFrame& frame, FrameSlot local, Value value) {
  if (frame.optimized_site() == nullptr) return store_unaligned(frame.base() + frame::slot_offset(local), value);
  edits_of(owner, frame).writes.push_back({scope_of(frame), local, KeptValue(value, holds_reference(frame, local))});
}

}  // namespace ijen::debugging
