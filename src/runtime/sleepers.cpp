// Each queue is a ring, and its first sleeper stands for it in a tree. There are many trees, each with a mutex, and an
// object's hash chooses one. The hash's next bits then choose left or right at each level, so a tree needs no
// balancing.
#include "runtime/sleepers.h"

#include <atomic>

#include "base/mutex.h"
#include "object/known.h"
#include "object/vm_events.h"
#include "runtime/threads.h"
#include "runtime/unblocking.h"
#include "runtime/virtual_threads.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

enum class SleepsFor : int8_t { Nothing, Monitor, Notification };

SleepsFor purpose_of(Ref<> sleeper) { return SleepsFor{known::Thread_sleeps_for.get(sleeper)}; }
void set_purpose(Ref<> sleeper, SleepsFor purpose) {
  known::Thread_sleeps_for.set(sleeper, static_cast<int8_t>(purpose));
}

constexpr uint32_t kTreeCount = 128;

uint32_t stored_hash_of(Ref<> object) { return object->status().load(std::memory_order_relaxed) >> status::kHashShift; }

// A place that holds a queue of a tree, or null: the tree's root, or a field of another queue's first sleeper.
class Link {
 public:
  explicit Link(StoredRef* root) : place_(root) {}
  Link(Ref<> parent, bool is_right)
      : place_((is_right ? known::Thread_right_queue : known::Thread_left_queue).address(parent)), is_in_heap_(true) {}

  Ref<> get() const { return barrier::load(place_); }
  void set(Ref<> first) const {
    if (is_in_heap_) return barrier::store(place_, first);
    barrier::store_root(place_, first);
  }

 private:
  StoredRef* place_;
  bool is_in_heap_ = false;
};

// Only running threads look at it, so the objects that it names hold still.
class alignas(64) QueueTree {
 public:
  Mutex<LockRank::Sleepers> mutex;

  // Null if nobody sleeps for that.
  Ref<> first(Ref<> object, SleepsFor purpose) { return find(object, purpose).get(); }

  void add(Ref<> sleeper, Ref<> object, SleepsFor purpose) {
    const Link link = find(object, purpose);
    known::Thread_awaited.set(sleeper, object);
    set_purpose(sleeper, purpose);
    const Ref<> first = link.get();
    if (!first) {
      join(sleeper, sleeper);
      return link.set(sleeper);
    }
    join(known::Thread_previous_sleeper.get(first), sleeper);
    join(sleeper, first);
  }

  void remove(Ref<> sleeper) {
    const Link link = find(known::Thread_awaited.get(sleeper), purpose_of(sleeper));
    const Ref<> next = known::Thread_next_sleeper.get(sleeper);
    if (next != sleeper) join(known::Thread_previous_sleeper.get(sleeper), next);
    if (link.get() == sleeper) {
      const Ref<> successor = next != sleeper ? next : detach_a_leaf_below(sleeper);
      if (successor) move_children(sleeper, successor);
      link.set(successor);
    }
    known::Thread_next_sleeper.set(sleeper, nullptr);
    known::Thread_previous_sleeper.set(sleeper, nullptr);
  }

 private:
  static void join(Ref<> earlier, Ref<> later) {
    known::Thread_next_sleeper.set(earlier, later);
    known::Thread_previous_sleeper.set(later, earlier);
  }

  static void move_children(Ref<> from, Ref<> to) {
    for (const bool is_right : {false, true}) {
      const Link child(from, is_right);
      if (!child.get()) continue;
      Link(to, is_right).set(child.get());
      child.set(nullptr);
    }
  }

  // Any queue below a place has the bits of the path to that place, and so can take it. Null if there is none.
  static Ref<> detach_a_leaf_below(Ref<> queue) {
    std::optional<Link> to_leaf;
    for (;;) {
      const Link child(queue, /*is_right=*/!known::Thread_left_queue.get(queue));
      if (!child.get()) break;
      to_leaf = child;
      queue = child.get();
    }
    if (!to_leaf) return nullptr;
    to_leaf->set(nullptr);
    return queue;
  }

  // Where that queue is, or would go.
  Link find(Ref<> object, SleepsFor purpose) {
    if (root_ == nullptr) root_ = strong_roots().add(nullptr);
    Link link(root_);
    for (uint32_t bits = stored_hash_of(object) / kTreeCount; link.get(); bits >>= 1) {
      const Ref<> first = link.get();
      if (known::Thread_awaited.get(first) == object && purpose_of(first) == purpose) break;
      link = Link(first, (bits & 1) != 0);
    }
    return link;
  }

  StoredRef* root_ = nullptr;
};

constinit QueueTree trees[kTreeCount];
constinit std::atomic<bool> has_unmounted = false;

QueueTree& tree_of(Ref<> object) { return trees[stored_hash_of(object) % kTreeCount]; }

void note_if_unmounted(Ref<> sleeper) {
  if (thread_of_object(sleeper) == nullptr && !has_had_unmounted_sleepers()) has_unmounted = true;
}

}  // namespace

bool queue_for_entry(Ref<> sleeper, Ref<> object) {
  note_if_unmounted(sleeper);
  QueueTree& tree = tree_of(object);
  const Locked locked(tree.mutex);
  if ((object->status().fetch_or(status::kParked) & status::kHeld) == 0) return false;
  tree.add(sleeper, object, SleepsFor::Monitor);
  return true;
}

void queue_for_notification(Ref<> sleeper, Ref<> object) {
  note_if_unmounted(sleeper);
  known::Thread_was_notified.set(sleeper, false);
  QueueTree& tree = tree_of(object);
  const Locked locked(tree.mutex);
  tree.add(sleeper, object, SleepsFor::Notification);
}

bool is_queued(Ref<> sleeper) { return purpose_of(sleeper) != SleepsFor::Nothing; }

void leave_queue(Ref<> sleeper) {
  const Ref<> object = known::Thread_awaited.get(sleeper);
  QueueTree& tree = tree_of(object);
  const Locked locked(tree.mutex);
  if (is_queued(sleeper)) tree.remove(sleeper);
  set_purpose(sleeper, SleepsFor::Nothing);
  known::Thread_awaited.set(sleeper, nullptr);
  // Waking it cleared the header's bit, so that releases in between would wake nobody else for nothing.
  if (known::Thread_others_remain.get(sleeper)) object->status().fetch_or(status::kParked);
  known::Thread_others_remain.set(sleeper, false);
}

bool was_notified(Ref<> sleeper) { return known::Thread_was_notified.get(sleeper); }

void wake_monitor_sleeper(Ref<> object) {
  QueueTree& tree = tree_of(object);
  Ref<> sleeper;
  Thread* parked = nullptr;
  {
    const Locked locked(tree.mutex);
    object->status().fetch_and(~status::kParked);
    sleeper = tree.first(object, SleepsFor::Monitor);
    if (!sleeper) return;
    known::Thread_others_remain.set(sleeper, known::Thread_next_sleeper.get(sleeper) != sleeper);
    parked = thread_of_object(sleeper);
    if (parked != nullptr && events::is_wanted<events::WakesSleeper>())
      events::report(events::WakesSleeper{*parked, false});
    tree.remove(sleeper);
    set_purpose(sleeper, SleepsFor::Nothing);
  }
  if (parked == nullptr) return unblock_unmounted(sleeper);

  parked->monitor_parker.unpark();
  // One that is suspended would keep the others waiting for a monitor that is free.
  if ((parked->requests.load(std::memory_order_relaxed) & Thread::kSuspend) != 0) [[unlikely]]
    wake_monitor_sleeper(object);
}

// They sleep on, now for the monitor, which they could not get yet.
void notify_sleepers(Ref<> object, bool all) {
  if (stored_hash_of(object) == 0) return;
  QueueTree& tree = tree_of(object);
  const Locked locked(tree.mutex);
  bool may_follow_unmounted = has_had_unmounted_sleepers() && tree.first(object, SleepsFor::Monitor);
  while (const Ref<> sleeper = tree.first(object, SleepsFor::Notification)) {
    tree.remove(sleeper);
    tree.add(sleeper, object, SleepsFor::Monitor);
    known::Thread_was_notified.set(sleeper, true);
    object->status().fetch_or(status::kParked);
    if (Thread* parked = thread_of_object(sleeper)) {
      if (events::is_wanted<events::WakesSleeper>()) events::report(events::WakesSleeper{*parked, true});
      ++parked->java.statistics.blocked_count;
      set_status(*parked, JavaStatus::Blocked);
      // The one ahead of it may never get a carrier, so it must begin to look at the monitor from time to time.
      if (may_follow_unmounted) parked->monitor_parker.unpark();
    } else {
      notify_unmounted(sleeper);
      may_follow_unmounted = true;
    }
    if (!all) break;
  }
}

bool has_had_unmounted_sleepers() { return has_unmounted.load(std::memory_order_relaxed); }

}  // namespace ijen
