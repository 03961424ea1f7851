#include "continuations/entering.h"

#include "continuations/monitor_waits.h"
#include "continuations/thaw.h"
#include "machine/resumption.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "thread/continuation_entry.h"
#include "thread/stack_walk.h"

namespace ijen::continuations {
namespace {

void link_entry(Thread& thread, ContinuationEntry& entry) {
  JavaThread& java = thread.java;
  entry.outer = std::exchange(java.continuation, &entry);
  entry.handles = thread.handles.top;
  entry.outer_pin_count = std::exchange(java.pin_count, 0);
  entry.outer_lock_floor = java.locks.floor;
  // A virtual thread does not hold what its carrier holds.
  if (entry.is_virtual_thread()) {
    java.locks.push({});
    java.locks.floor = java.locks.size();
  }
  entry.lock_count = java.locks.size();
}

Throws<Method*> prepare(Thread& thread, ContinuationEntry& entry) {
  entry.thaw_room = entry.is_resumed() ? room_to_thaw(entry.continuation()) : 0;
  entry.frames_per_thaw = 0;
  if (reinterpret_cast<uintptr_t>(&entry) - entry.thaw_room < thread.stack.limit) {
    thread.anchor = anchor_above(entry.base());
    return raise_stack_overflow(thread);
  }
  if (entry.is_resumed()) return nullptr;
  return known_method(thread, KnownMethod::Continuation_enter);
}

}  // namespace

Method* enter(Thread& thread) {
  ContinuationEntry& entry = ContinuationEntry::in_frame(thread.anchor.frame);
  Throws<Method*> start = prepare(thread, entry);
  if (!start.ok()) resume_at(thread, throwing_at(anchor_above(entry.base())));
  link_entry(thread, entry);
  if (known::Continuation_preempted.get(entry.continuation()) && !take_awaited_monitor(thread))
    return_to_carrier(thread);
  return start.take();
}

void leave(Thread& thread) {
  JavaThread& java = thread.java;
  const ContinuationEntry& entry = *java.continuation;
  if (entry.is_virtual_thread()) {
    // One that ends may still hold what it has entered through JNI.
    if (!java.locks.is_empty()) exit_monitors_of(thread, LockEntry::kNoFrame);
    --java.locks.top;
    java.locks.floor = entry.outer_lock_floor;
  }
  java.pin_count = entry.outer_pin_count;
  thread.handles.top = entry.handles;
  java.continuation = entry.outer;
}

void return_to_carrier(Thread& thread) {
  const Anchor carrier = anchor_above(thread.java.continuation->base());
  leave(thread);
  resume_at(thread, returning_to(carrier));
}

}  // namespace ijen::continuations
