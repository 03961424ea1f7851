#include "runtime/monitors.h"

#include <algorithm>

#include "base/os.h"
#include "base/processor.h"
#include "object/identity_hash.h"
#include "object/observer.h"
#include "object/vm_events.h"
#include "runtime/exceptions.h"
#include "runtime/hand_over.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"

namespace ijen {
namespace {

bool try_acquire(Ref<> object) {
  std::atomic<uint32_t>& word = object->status();
  return (word.load(std::memory_order_relaxed) & status::kHeld) == 0 &&
         (word.fetch_or(status::kHeld) & status::kHeld) == 0;
}

void report_monitor(Thread& thread, MonitorStep step, Ref<> object, int64_t detail = 0) {
  if (is_observed(Notice::Monitors)) observer->monitor(thread, step, object, detail);
}

bool is_held(Ref<> object) { return (object->status().load() & status::kHeld) != 0; }

bool releases_atomically(Ref<> object) {
  return (object->status().load() & kSleepersMark) != 0 || object->klass().has(trait::kHasSleepers);
}

// Gives the header, with a hash. Unless it had one, that is the first whose header `suits` allows.
uint32_t ensure_hash(Thread& thread, Ref<> object, auto suits) {
  uint32_t word = object->status().load(std::memory_order_relaxed);
  while (word >> status::kHashShift == 0) {
    const uint32_t hashed = word | next_stored_hash(thread.hash_serial) << status::kHashShift;
    if (suits(hashed) && object->status().compare_exchange_weak(word, hashed)) word = hashed;
  }
  return word;
}

// No other thread may be in the middle of a plain release. It fails if the object has a hash without the mark.
void try_to_mark(Thread& thread, Ref<> object) {
  ensure_hash(thread, object, [](uint32_t hashed) { return (hashed & kSleepersMark) != 0; });
}

// Marking an object that another thread may hold takes a safepoint. If many need that, their whole class is marked.
void expect_sleepers(Thread& thread, Handle<> object) {
  static constinit int safepoints_left = 50;
  if (releases_atomically(object)) return;
  if (thread.java.locks.contains(object)) try_to_mark(thread, object);
  if (releases_atomically(object)) return;
  at_safepoint(thread, "MarkContendedClass", [&](std::span<Thread* const> /*threads*/) {
    if (safepoints_left > 0) {
      --safepoints_left;
      try_to_mark(thread, object);
    }
    if (!releases_atomically(object)) object->klass().traits |= trait::kHasSleepers;
  });
}

// A release may have woken a virtual thread that cannot run, because its carriers all wait for this thread or with it.
// So where there are such, a sleeper looks at the monitor from time to time.
class MonitorRechecks {
 public:
  int64_t next_deadline() {
    constexpr int64_t kLongestMillis = 1000;
    if (!has_had_unmounted_sleepers()) return kForever;
    millis_ = std::min(2 * millis_, kLongestMillis);
    return deadline_after_millis(millis_);
  }

 private:
  int64_t millis_ = 1;
};

void park_on_monitor(Thread& thread, int64_t deadline) {
  const Stopped stopped(thread);
  thread.monitor_parker.park(deadline);
}

void sleep_until_acquired(Thread& thread, Handle<> object) {
  identity_hash(thread, object);
  thread.java.awaited = object;
  ++thread.java.statistics.blocked_count;
  const ShowStatus blocked(thread, JavaStatus::Blocked);

  const Handle<> self(&thread.java.object);
  MonitorRechecks rechecks;
  bool is_acquired = false;
  while (!is_acquired && !try_acquire(object)) {
    if (!self) {
      park_on_monitor(thread, deadline_after_millis(1));  // A thread of the VM's own has no object to queue.
    } else if (queue_for_entry(self, object)) {
      while (is_queued(self) && is_held(object)) park_on_monitor(thread, rechecks.next_deadline());
      // Until it has left the queue no release wakes another sleeper, so only one at a time spins.
      is_acquired = try_acquire_monitor(object);
      leave_queue(self);
    }
  }
  thread.java.awaited = nullptr;
}

LockEntry* lowest_entry(const Thread& thread, Ref<> object) {
  for (LockEntry& entry : thread.java.locks.oldest_first()) {
    if (entry.object == object) return &entry;
  }
  return nullptr;
}

void remove_entry(Thread& thread, LockEntry* entry) {
  const LockEntry removed = *entry;
  std::copy(entry + 1, thread.java.locks.top + 1, entry);
  --thread.java.locks.top;
  if ((removed.frame & LockEntry::kRecursive) != 0) return;
  for (; entry <= thread.java.locks.top; ++entry) {
    if (entry->object == removed.object) {
      entry->frame = entry->frame_id();
      return;
    }
  }
  release_monitor(removed.object);
}

void push_entry(Thread& thread, Ref<> object, uint32_t frame, bool is_recursive) {
  if (frame != LockEntry::kNoFrame)
    return thread.java.locks.push({object, frame | (is_recursive ? LockEntry::kRecursive : 0)});
  // JNI's may outlast the frames that are there now, which expect their own entries on top.
  if (is_recursive) lowest_entry(thread, object)->frame |= LockEntry::kRecursive;
  thread.java.locks.insert_oldest({object, LockEntry::kNoFrame});
}

Thrown raise_not_owner(Thread& thread) {
  return raise(thread, JavaError::IllegalMonitorState, "current thread is not owner");
}

}  // namespace

int32_t identity_hash(Thread& thread, Ref<> object) {
  if (!object) return 0;
  // Another thread's plain release would undo a change to the lowest byte.
  auto will_last = [&](uint32_t hashed) {
    const bool is_marked_while_held = (hashed & kSleepersMark) != 0 && (hashed & status::kHeld) != 0;
    return !is_marked_while_held || object->klass().has(trait::kHasSleepers) || thread.java.locks.contains(object);
  };
  return hash_in_status(ensure_hash(thread, object, will_last));
}

bool holds_monitor(const Thread& thread, Ref<> object) {
  return thread.java.locks.contains(object) && thread.java.awaited != object;
}

// Each look takes the header's cache line from the owner, so the looks get ever rarer. An owner that locks again and
// again then does much work between two changes of hands. All the pauses together take about as long as a sleep.
bool try_acquire_monitor(Ref<> object) {
  constexpr int kShortestPause = 4, kLongestPause = 128;
  for (int length = kShortestPause; !try_acquire(object); length *= 2) {
    if (length > kLongestPause) return false;
    for (int spin = 0; spin < length; ++spin) spin_pause();
  }
  return true;
}

void release_monitor(Ref<> object) {
  if ((object->status().fetch_sub(status::kHeld) & status::kParked) != 0) wake_monitor_sleeper(object);
}

bool try_enter_monitor(Thread& thread, Ref<> object, uint32_t frame) {
  const bool is_recursive = is_held(object) && holds_monitor(thread, object);
  if (!is_recursive && !try_acquire_monitor(object)) return false;
  push_entry(thread, object, frame, is_recursive);
  return true;
}

void enter_monitor(Thread& thread, Handle<> object, uint32_t frame) {
  checks::may_reach_safepoint();
  if (try_enter_monitor(thread, object, frame)) return;
  begin_contention(thread, object);
  enter_contended_monitor(thread, object, frame);
}

void begin_contention(Thread& thread, Handle<> object) {
  expect_sleepers(thread, object);
  if (!is_observed(Notice::Monitors)) return;
  const ShowStatus blocked(thread, JavaStatus::Blocked);
  thread.java.awaited = object;
  observer->monitor(thread, MonitorStep::Contended, object, 0);
  thread.java.awaited = nullptr;
}

void enter_contended_monitor(Thread& thread, Handle<> object, uint32_t frame) {
  const int64_t start = events::start_of<events::MonitorEntered>();
  sleep_until_acquired(thread, object);
  push_entry(thread, object, frame, /*is_recursive=*/false);
  if (start != 0) events::report(events::MonitorEntered{object, start});
  report_monitor(thread, MonitorStep::Entered, object);
}

bool exit_monitor(Thread& thread, Ref<> object, uint32_t frame) {
  for (LockEntry& entry : thread.java.locks.newest_first()) {
    if (entry.object == object && entry.frame_id() == frame) {
      remove_entry(thread, &entry);
      return true;
    }
  }
  return false;
}

int exit_monitors_of(Thread& thread, uint32_t frame) {
  int count = 0;
  for (; !thread.java.locks.is_empty() && thread.java.locks.top->frame_id() == frame; ++count) {
    remove_entry(thread, thread.java.locks.top);
  }
  return count;
}

Throws<> begin_wait(Thread& thread, Handle<> object, int64_t millis) {
  if (millis < 0) return raise(thread, JavaError::IllegalArgument, "timeout value is negative");
  if (!holds_monitor(thread, object)) return raise_not_owner(thread);
  report_monitor(thread, MonitorStep::Waiting, object, millis);
  if (take_interrupt(thread)) {
    report_monitor(thread, MonitorStep::Waited, object);
    return raise(thread, JavaError::Interrupted);
  }
  expect_sleepers(thread, object);
  identity_hash(thread, object);
  return {};
}

void wait_on_carrier(Thread& thread, Handle<> object, int64_t millis) {
  const int64_t start = events::start_of<events::MonitorWaited>();
  const int64_t deadline = millis == 0 ? kForever : deadline_after_millis(millis);
  const Handle<> self(&thread.java.object);
  ++thread.java.statistics.waited_count;
  const ShowStatus waiting(thread, millis == 0 ? JavaStatus::Waiting : JavaStatus::TimedWaiting);
  thread.java.awaited = object;
  queue_for_notification(self, object);
  release_monitor(object);  // The entries stay on the lock stack.

  MonitorRechecks rechecks;
  auto is_over = [&] {
    if (!is_queued(self) || is_interrupted(thread) || (was_notified(self) && !is_held(object))) return true;
    return deadline != kForever && monotonic_nanos() >= deadline;
  };
  while (!is_over()) {
    const int64_t next_look = std::min(deadline, was_notified(self) ? rechecks.next_deadline() : kForever);
    const Stopped stopped(thread);
    await_hand_over(thread.monitor_parker, next_look);
  }
  leave_queue(self);

  if (!try_acquire_monitor(object)) sleep_until_acquired(thread, object);
  thread.java.awaited = nullptr;
  if (start != 0)
    events::report(events::MonitorWaited{object, start, millis, !was_notified(self) && !is_interrupted(thread)});
}

Throws<> end_wait(Thread& thread, Handle<> object, bool is_notified) {
  report_monitor(thread, MonitorStep::Waited, object, !is_notified && !is_interrupted(thread));
  // A notification is never lost to an interrupt, which stays set.
  if (!is_notified && take_interrupt(thread)) return raise(thread, JavaError::Interrupted);
  return {};
}

Throws<> wait_on_monitor(Thread& thread, Handle<> object, int64_t millis) {
  TRY(begin_wait(thread, object, millis));
  wait_on_carrier(thread, object, millis);
  return end_wait(thread, object, was_notified(thread.java.object));
}

Throws<> notify_monitor(Thread& thread, Ref<> object, bool all) {
  if (!holds_monitor(thread, object)) return raise_not_owner(thread);
  notify_sleepers(object, all);
  return {};
}

}  // namespace ijen
