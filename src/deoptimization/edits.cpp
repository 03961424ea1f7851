#include "deoptimization/edits.h"

#include <algorithm>

namespace ijen {
namespace {

auto edits_are_of(const JavaFrame& frame) {
  return [&frame](const DebuggerEdits::Frame& edits) { return edits.base == frame.base() && edits.pc == frame.pc(); };
}

}  // namespace

DebuggerEdits::Frame* find_edits(Thread& owner, const JavaFrame& frame) {
  if (owner.java.debug.edits == nullptr) return nullptr;
  const auto found = std::ranges::find_if(owner.java.debug.edits->frames, edits_are_of(frame));
  return found != owner.java.debug.edits->frames.end() ? &*found : nullptr;
}

void show_edits(const DebuggerEdits::Frame& edits, SiteContents& contents) {
  for (size_t i = 0; i < edits.objects.size(); ++i)
    contents.eliminated[i].made = contents.hold(edits.objects[i].get(), true).object;
  for (const auto& [scope, local, value] : edits.writes)
    contents.local(scope, local) = contents.hold(value.get(), value.is_reference());
}

void apply_edits(Thread& thread, const JavaFrame& frame, SiteContents& contents) {
  if (const DebuggerEdits::Frame* edits = find_edits(thread, frame)) show_edits(*edits, contents);
  drop_edits(thread, frame);
}

void drop_edits(Thread& thread, const JavaFrame& frame) {
  std::erase_if(thread.java.debug.edits->frames, edits_are_of(frame));
}

}  // namespace ijen
