#include "continuations/monitor_waits.h"

#include "classfile/bytecodes.h"
#include "code/optimized_info.h"
#include "code/shared_code.h"
#include "continuations/entering.h"
#include "continuations/freeze.h"
#include "deoptimization/deoptimize.h"
#include "object/observer.h"
#include "runtime/monitors.h"
#include "runtime/virtual_threads.h"

namespace ijen::continuations {
namespace {

bool may_preempt(const Thread& thread) {
  const ContinuationEntry* entry = thread.java.continuation;
  if (entry == nullptr || !entry->is_virtual_thread() || !known::monitors_unmount()) return false;
  if (thread.java.pin_count != 0 || thread.java.debug.is_switching) return false;
  return state_of_virtual_thread(thread.java.current) == VirtualThreadState::Running;
}

// A lack of memory pins it too.
bool is_prepared(Thread& thread, Freezer& freezer) {
  Throws<Pinned> pinned = freezer.prepare();
  thread.exception = nullptr;
  return pinned.ok() && pinned.take() == Pinned::No;
}

void preempt(Thread& thread, Freezer& freezer) {
  freezer.commit();
  known::Continuation_preempted.set(thread.java.continuation->continuation(), true);
  thread.java.awaited = nullptr;
}

// False if the thread has joined the monitor's queue instead.
bool acquire_or_block(Ref<> virtual_thread, Ref<> object) {
  while (!try_acquire_monitor(object)) {
    if (!queue_for_entry(virtual_thread, object)) continue;
    set_state(virtual_thread, VirtualThreadState::Blocking);
    return false;
  }
  return true;
}

int words_saved_below(const JavaFrame& frame) {
  return frame.optimized_site() != nullptr ? kWordsSavedAtSite : kWordsSavedBySlowPath;
}

enum class Entering : uint8_t { Entered, Preempted, Pinned };

Entering enter_or_preempt(Thread& thread, Handle<> object, const JavaFrame& frame) {
  identity_hash(thread, object);
  thread.java.awaited = object;
  thread.java.locks.push({object, frame.id()});
  Freezer freezer(thread, thread.anchor, words_saved_below(frame));
  const bool can_leave = is_prepared(thread, freezer);
  thread.java.awaited = nullptr;
  if (!can_leave) {
    --thread.java.locks.top;
    return Entering::Pinned;
  }
  if (acquire_or_block(thread.java.current, object)) return Entering::Entered;
  preempt(thread, freezer);
  return Entering::Preempted;
}

// False if it is pinned.
bool preempt_in_wait(Thread& thread, Handle<> object, int64_t millis) {
  Freezer freezer(thread, thread.anchor, 0);
  if (!is_prepared(thread, freezer)) return false;
  const Ref<> self = thread.java.current;
  known::VirtualThread_notified.set(self, false);
  known::VirtualThread_timeout.set(self, millis);
  set_state(self, millis == 0 ? VirtualThreadState::Waiting : VirtualThreadState::TimedWaiting);
  queue_for_notification(self, object);
  release_monitor(object);
  preempt(thread, freezer);
  return true;
}

Resumption return_from_wait(Thread& thread, const JavaFrame& frame) {
  const Handle<> object(reinterpret_cast<const StoredRef*>(frame.base() + frame::kFirstSlot));
  const bool has_returned = end_wait(thread, object, was_notified(thread.java.current)).ok();
  if (thread.java.debug.is_interpreted) {
    const Value nothing;
    observer->frame_leaving(thread, has_returned ? &nothing : nullptr);
  }
  return has_returned ? returning_to(frame.caller_anchor()) : throwing_at(thread.anchor);
}

// Of the newest monitor, after contention.
void report_entry(Thread& thread) {
  if (is_observed(Notice::Monitors)) observer->monitor(thread, MonitorStep::Entered, thread.java.locks.top->object, 0);
}

// The interpreter's own registers were not saved, but its frame says where it is: at a monitorenter, or else at the
// start of a synchronized method.
Resumption go_on_in_interpreter(const JavaFrame& frame) {
  const uint8_t* bytecode = frame.method().code().data() + frame.bci();
  if (Op{*bytecode} == Op::monitorenter) store_unaligned(frame.base() + frame::kBytecode, bytecode + 1);
  return {frame.base(), frame.anchor().return_address + 1, shared_entries.interpreter_resume};
}

}  // namespace

void enter_monitor_or_unmount(Thread& thread, Handle<> object) {
  const JavaFrame frame = JavaFrame::at(thread.anchor);
  if (!may_preempt(thread)) return enter_monitor(thread, object, frame.id());
  if (try_enter_monitor(thread, object, frame.id())) return;
  begin_contention(thread, object);
  report_switch(thread, SwitchStep::Unmounting);
  const Entering outcome = enter_or_preempt(thread, object, frame);
  if (outcome == Entering::Preempted) return_to_carrier(thread);
  report_switch(thread, SwitchStep::Mounted);
  if (outcome == Entering::Pinned) return enter_contended_monitor(thread, object, frame.id());
  report_entry(thread);
}

Throws<> wait_or_unmount(Thread& thread, Handle<> object, int64_t millis) {
  TRY(begin_wait(thread, object, millis));
  if (may_preempt(thread)) {
    report_switch(thread, SwitchStep::Unmounting);
    if (preempt_in_wait(thread, object, millis)) return_to_carrier(thread);
    report_switch(thread, SwitchStep::Mounted);
  }
  wait_on_carrier(thread, object, millis);
  return end_wait(thread, object, was_notified(thread.java.object));
}

bool take_awaited_monitor(Thread& thread) {
  const Ref<> self = thread.java.current;
  const Ref<> object = known::Thread_awaited.get(self);
  leave_queue(self);
  return acquire_or_block(self, object);
}

Resumption go_on_with_monitor(Thread& thread) {
  known::Continuation_preempted.set(thread.java.continuation->continuation(), false);
  const JavaFrame frame = JavaFrame::at(thread.anchor);
  report_switch(thread, SwitchStep::Mounted);
  if (frame.method().is(acc::kNative)) return return_from_wait(thread, frame);

  report_entry(thread);
  const void* saved_registers = thread.anchor.return_address - words_saved_below(frame);
  if (!frame.is_compiled()) return go_on_in_interpreter(frame);
  if (frame.optimized_site() == nullptr) return {frame.base(), saved_registers, address_of(Stub::ReturnFromSlowPath)};
  if (frame.code().optimized_info()->state == OptimizedInfo::State::Invalid) return deoptimize(thread);
  return {frame.base(), saved_registers, address_of(Stub::ReturnFromSite)};
}

}  // namespace ijen::continuations
