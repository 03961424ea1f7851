#include "compiler/debugging/locals.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "compiler/debugging/attention.h"
#include "compiler/debugging/edits.h"
#include "compiler/frontend/flow.h"
#include "verify/frame_map.h"
#include "verify/slot_kinds.h"

namespace ijen::debugging {
namespace {

void for_each_variable_in_scope(const Method& method, Bci bci, FunctionRef<void(int local, Name descriptor)> visit) {
  constexpr size_t kRowSize = 10;
  const ClassFile& file = method.file();
  file.for_each_attribute(file.code_attributes(*method.info), "LocalVariableTable", [&](Bytes table) {
    for (size_t row = 2; row + kRowSize <= table.size(); row += kRowSize) {
      const Bci start = load_big16(&table[row]);
      const int local = load_big16(&table[row + 8]);
      if (start <= bci && bci < start + load_big16(&table[row + 2]) && local < method.info->max_locals)
        visit(local, file.utf8(PoolIndex{load_big16(&table[row + 6])}));
    }
  });
}

bool is_among_references(Method& method, Bci bci, int local, FunctionRef<Bci(int)> read) {
  bool is_found = false;
  frame_map_of(method).for_each_reference(bci, 0, read, [&](int slot) { is_found |= slot == local; });
  return is_found;
}

auto edits_are_of(const JavaFrame& frame) {
  return [&frame](const DebuggerEdits::Frame& edits) { return edits.base == frame.base() && edits.pc == frame.pc(); };
}

DebuggerEdits::Frame* find_edits(Thread& owner, const JavaFrame& frame) {
  if (owner.edits == nullptr) return nullptr;
  const auto found = std::ranges::find_if(owner.edits->frames, edits_are_of(frame));
  return found != owner.edits->frames.end() ? &*found : nullptr;
}

DebuggerEdits::Frame& edits_of(Thread& owner, const JavaFrame& frame) {
  if (DebuggerEdits::Frame* edits = find_edits(owner, frame)) return *edits;
  ask_for_attention(frame);
  return DebuggerEdits::of(owner).frames.emplace_back(DebuggerEdits::Frame{frame.base(), frame.pc()});
}

void show_edits(const DebuggerEdits::Frame& edits, SiteContents& contents) {
  for (size_t i = 0; i < edits.objects.size(); ++i)
    contents.eliminated[i].made = contents.hold(edits.objects[i].get(), true).object;
  for (const auto& [scope, local, value] : edits.writes)
    contents.scopes.rbegin()[static_cast<ptrdiff_t>(scope)].slots[local] =
        contents.hold(value.get(), value.is_reference());
}

}  // namespace

void for_each_visible_local(const Method& method, Bci bci, FunctionRef<void(int local, BasicType type)> visit) {
  for_each_variable_in_scope(method, bci, [&](int local, Name descriptor) {
    if (!descriptor.empty()) visit(local, basic_type_of(descriptor.text()[0]));
  });
  int local = 0;
  if (!method.is_static()) visit(local++, BasicType::Reference);
  for (const std::string_view parameter : Parameters(method.descriptor().text())) {
    visit(local, basic_type_of(parameter[0]));
    local += slot_count(basic_type_of(parameter[0]));
  }
}

std::optional<Name> type_of_local(const Method& method, Bci bci, int local) {
  std::optional<Name> type;
  for_each_variable_in_scope(method, bci, [&](int variable, Name descriptor) {
    if (variable == local) type = descriptor;
  });
  return type;
}

bool holds_value(const JavaFrame& frame, int local) {
  const Method& method = frame.method();
  if (slot_kinds_at(method.file(), *method.info, frame.bci())[local] == SlotKind::Unset) return false;
  if (frame.optimized_site() == nullptr || local < method.info->argument_slots) return true;
  return BytecodeFlow(method.file(), *method.info, 0).live_at(frame.bci())[local];
}

bool holds_wide_value(const JavaFrame& frame, int local) {
  const Method& method = frame.method();
  const SlotKind next = slot_kinds_at(method.file(), *method.info, frame.bci())[local + 1];
  return holds_value(frame, local) && next != SlotKind::Unset && next != SlotKind::Reference;
}

bool holds_reference(Method& method, Bci bci, int local) {
  return is_among_references(method, bci, local, [](int /*slot*/) { return 0; });
}

// Optimized code has no subroutines, so there nothing is read.
bool holds_reference(const JavaFrame& frame, int local) {
  return is_among_references(frame.method(), frame.bci(), local, [&](int slot) { return frame.local(slot).as<Bci>(); });
}

size_t scope_of(const JavaFrame& frame) {
  size_t outer = 0;
  for (JavaFrame at = frame.caller(); at && at.base() == frame.base(); at = at.caller()) ++outer;
  return outer;
}

LocalReading::LocalReading(HandleScope& handles, Thread& owner, const JavaFrame& frame, int local)
    : base_(frame.base()), pc_(frame.pc()) {
  if (frame.optimized_site() == nullptr) {
    const bool is_reference = frame.method().is(acc::kNative) || holds_reference(frame, local);
    held_ = {frame.local(local), is_reference ? handles.root(frame.local(local).ref()) : nullptr, is_reference};
    return;
  }
  contents_.emplace(handles, frame);
  const DebuggerEdits::Frame* edits = find_edits(owner, frame);
  if (edits != nullptr) show_edits(*edits, *contents_);
  held_ = contents_->scopes.rbegin()[static_cast<ptrdiff_t>(scope_of(frame))].slots[local];
  if (awaits_objects() && edits != nullptr && !edits->objects.empty())
    held_ = contents_->hold(contents_->value_of(held_), true);
}

bool LocalReading::keep_objects(Thread& owner, const JavaFrame& frame) {
  if (frame.base() != base_ || frame.pc() != pc_) return false;
  DebuggerEdits::Frame& edits = edits_of(owner, frame);
  if (edits.objects.empty()) {
    for (const SiteContents::Eliminated& object : contents_->eliminated)
      edits.objects.emplace_back(object.made.get(), true);
  }
  held_ = contents_->hold(edits.objects[held_.eliminated].get(), true);
  return true;
}

void write_local(Thread& owner, const JavaFrame& frame, int local, Value value) {
  if (frame.optimized_site() == nullptr) return store_unaligned(frame.base() + frame::slot_offset(local), value);
  edits_of(owner, frame).writes.push_back({scope_of(frame), local, KeptValue(value, holds_reference(frame, local))});
}

void apply_edits(Thread& thread, const JavaFrame& frame, SiteContents& contents) {
  if (const DebuggerEdits::Frame* edits = find_edits(thread, frame)) show_edits(*edits, contents);
  drop_edits(thread, frame);
}

void drop_edits(Thread& thread, const JavaFrame& frame) { std::erase_if(thread.edits->frames, edits_are_of(frame)); }

}  // namespace ijen::debugging
