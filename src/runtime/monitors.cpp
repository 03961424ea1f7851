#include "runtime/monitors.h"

#include <algorithm>

#include "base/mutex.h"
#include "base/os.h"
#include "base/processor.h"
#include "object/identity_hash.h"
#include "object/observer.h"
#include "runtime/exceptions.h"
#include "runtime/threads.h"

namespace ijen {
namespace {

constexpr int kSpins = 60;

// On the stack of a thread that sleeps on `thread.java.awaited`.
struct Sleeper {
  Thread& thread;
  bool wants_notification;     // If not, it wants the monitor.
  bool others_remain = false;  // Waking it cleared the header's parked bit, which others still need.
  std::atomic<bool> queued = false;
  Sleeper* next = nullptr;
};

// Only running threads look at a queue, so the objects that it names hold still.
struct alignas(64) Queue {
  Mutex<LockRank::Sleepers> mutex;
  Sleeper* first = nullptr;
  Sleeper* last = nullptr;

  void add(Sleeper& sleeper) {
    sleeper.next = nullptr;
    sleeper.queued = true;
    (last != nullptr ? last->next : first) = &sleeper;
    last = &sleeper;
  }

  void unlink(Sleeper& sleeper) {
    Sleeper* previous = nullptr;
    for (Sleeper* at = first; at != &sleeper; at = at->next) previous = at;
    (previous != nullptr ? previous->next : first) = sleeper.next;
    if (last == &sleeper) last = previous;
  }

  static Sleeper* find(Sleeper* from, Ref<> object, bool wants_notification) {
    while (from != nullptr && (from->thread.java.awaited != object || from->wants_notification != wants_notification)) {
      from = from->next;
    }
    return from;
  }
};

constinit Queue queues[128];

// An object that anyone sleeps on has its hash.
Queue& queue_of(Ref<> object) { return queues[(object->status().load() >> status::kHashShift) % std::size(queues)]; }

bool try_acquire(Ref<> object) {
  std::atomic<uint32_t>& word = object->status();
  return (word.load(std::memory_order_relaxed) & status::kHeld) == 0 &&
         (word.fetch_or(status::kHeld) & status::kHeld) == 0;
}

// False if the monitor became free instead.
bool enqueue_for_entry(Sleeper& sleeper, Ref<> object) {
  Queue& queue = queue_of(object);
  const Locked locked(queue.mutex);
  if ((object->status().fetch_or(status::kParked) & status::kHeld) == 0) return false;
  queue.add(sleeper);
  return true;
}

void report_monitor(Thread& thread, MonitorStep step, Ref<> object, int64_t detail = 0) {
  if (is_observed(Notice::Monitors)) observer->monitor(thread, step, object, detail);
}

// Whether it had to wait.
bool acquire(Thread& thread, Handle<> object, bool is_reported) {
  for (int spin = 0; spin < kSpins; ++spin) {
    if (try_acquire(object)) return false;
    spin_pause();
  }
  identity_hash(thread, object);
  if (is_reported && is_observed(Notice::Monitors)) {
    const ShowStatus blocked(thread, JavaStatus::Blocked);
    thread.java.awaited = object;
    report_monitor(thread, MonitorStep::Contended, object);
  }
  thread.java.awaited = object;
  ++thread.java.statistics.blocked_count;
  const ShowStatus blocked(thread, JavaStatus::Blocked);
  while (!try_acquire(object)) {
    Sleeper sleeper{thread, false};
    if (!enqueue_for_entry(sleeper, object)) continue;
    {
      const Stopped stopped(thread);
      while (sleeper.queued.load()) thread.monitor_parker.park();
    }
    // Only now, so that releases in between wake nobody else for nothing.
    if (sleeper.others_remain) object->status().fetch_or(status::kParked);
  }
  thread.java.awaited = nullptr;
  return true;
}

void release(Ref<> object) {
  if ((object->status().fetch_sub(status::kHeld) & status::kParked) != 0) wake_monitor_sleeper(object);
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
  release(removed.object);
}

Thrown raise_not_owner(Thread& thread) {
  return raise(thread, JavaError::IllegalMonitorState, "current thread is not owner");
}

}  // namespace

int32_t identity_hash(Thread& thread, Ref<> object) {
  if (!object) return 0;
  uint32_t word = object->status().load(std::memory_order_relaxed);
  while (word >> status::kHashShift == 0) {
    const uint32_t hashed = word | next_stored_hash(thread.hash_serial) << status::kHashShift;
    if (object->status().compare_exchange_weak(word, hashed)) word = hashed;
  }
  return hash_in_status(word);
}

bool holds_monitor(const Thread& thread, Ref<> object) {
  // From the top, where a recursive method finds it at once.
  for (const LockEntry& entry : thread.java.locks.newest_first()) {
    if (entry.object == object) return thread.java.awaited != object;
  }
  return false;
}

void enter_monitor(Thread& thread, Handle<> object, uint32_t frame) {
  checks::may_reach_safepoint();
  const bool recursive = (object->status().load() & status::kHeld) != 0 && holds_monitor(thread, object);
  const bool has_waited = !recursive && acquire(thread, object, true);
  if (frame != LockEntry::kNoFrame) {
    thread.java.locks.push({object, frame | (recursive ? LockEntry::kRecursive : 0)});
  } else {
    // JNI's may outlast the frames that are there now, which expect their own entries on top.
    if (recursive) lowest_entry(thread, object)->frame |= LockEntry::kRecursive;
    thread.java.locks.insert_oldest({object, LockEntry::kNoFrame});
  }
  if (has_waited) report_monitor(thread, MonitorStep::Entered, object);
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

void wake_monitor_sleeper(Ref<> object) {
  Queue& queue = queue_of(object);
  Thread* woken = nullptr;
  {
    const Locked locked(queue.mutex);
    object->status().fetch_and(~status::kParked);
    Sleeper* sleeper = Queue::find(queue.first, object, false);
    if (sleeper == nullptr) return;
    sleeper->others_remain = Queue::find(sleeper->next, object, false) != nullptr;
    queue.unlink(*sleeper);
    woken = &sleeper->thread;
    sleeper->queued = false;
  }
  woken->monitor_parker.unpark();
  // One that is suspended would keep the others waiting for a monitor that is free.
  if ((woken->requests.load(std::memory_order_relaxed) & Thread::kSuspend) != 0) [[unlikely]]
    wake_monitor_sleeper(object);
}

Throws<> wait_on_monitor(Thread& thread, Handle<> object, int64_t millis) {
  if (millis < 0) return raise(thread, JavaError::IllegalArgument, "timeout value is negative");
  if (!holds_monitor(thread, object)) return raise_not_owner(thread);
  report_monitor(thread, MonitorStep::Waiting, object, millis);
  if (take_interrupt(thread)) {
    report_monitor(thread, MonitorStep::Waited, object);
    return raise(thread, JavaError::Interrupted);
  }
  const int64_t deadline = millis == 0 ? kForever : deadline_after_millis(millis);
  identity_hash(thread, object);
  Queue& queue = queue_of(object);
  Sleeper sleeper{thread, true};
  ++thread.java.statistics.waited_count;
  const ShowStatus waiting(thread, millis == 0 ? JavaStatus::Waiting : JavaStatus::TimedWaiting);
  thread.java.awaited = object;
  {
    const Locked locked(queue.mutex);
    queue.add(sleeper);
  }
  release(object);  // The entries stay on the lock stack.

  while (sleeper.queued.load() && !is_interrupted(thread) && (deadline == kForever || monotonic_nanos() < deadline)) {
    const Stopped stopped(thread);
    thread.monitor_parker.park(deadline);
  }
  {
    const Locked locked(queue.mutex);
    if (sleeper.queued.load()) queue.unlink(sleeper);
    if (sleeper.others_remain) object->status().fetch_or(status::kParked);
  }
  acquire(thread, object, false);
  thread.java.awaited = nullptr;
  if (is_observed(Notice::Monitors)) {
    set_status(thread, JavaStatus::Runnable);
    report_monitor(thread, MonitorStep::Waited, object, sleeper.wants_notification && !is_interrupted(thread));
  }
  // A notification is never lost to an interrupt, which stays set.
  if (sleeper.wants_notification && take_interrupt(thread)) return raise(thread, JavaError::Interrupted);
  return {};
}

Throws<> notify_monitor(Thread& thread, Ref<> object, bool all) {
  if (!holds_monitor(thread, object)) return raise_not_owner(thread);
  if (object->status().load() >> status::kHashShift == 0) return {};
  Queue& queue = queue_of(object);
  const Locked locked(queue.mutex);
  // They sleep on, now for the monitor, which they could not get yet.
  for (Sleeper* sleeper = queue.first; (sleeper = Queue::find(sleeper, object, true)) != nullptr;) {
    sleeper->wants_notification = false;
    ++sleeper->thread.java.statistics.blocked_count;
    set_status(sleeper->thread, JavaStatus::Blocked);
    object->status().fetch_or(status::kParked);
    if (!all) break;
  }
  return {};
}

}  // namespace ijen
