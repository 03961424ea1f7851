#include "runtime/lock_graph.h"

#include <algorithm>
#include <unordered_set>

#include "heap/heap.h"
#include "object/known.h"
#include "runtime/threads.h"

namespace ijen {
namespace {

bool is_parked(JavaStatus status) { return status == JavaStatus::Parked || status == JavaStatus::TimedParked; }

// Null for any other kind of object.
Ref<> owner_of_synchronizer(Ref<> object) {
  if (!is_instance(object, KnownClass::OwnableSynchronizer)) return nullptr;
  return known::OwnableSynchronizer_exclusiveOwnerThread.get(object);
}

}  // namespace

LockGraph::LockGraph(std::span<Thread* const> threads) : threads_(threads) {
  for (const Thread* thread : threads) {
    for (const LockEntry& entry : thread->java.locks.all()) {
      // Object.wait gives up the monitor but leaves its entries.
      if (entry.object && entry.object != thread->java.awaited) monitor_owners_[entry.object.bits()] = thread;
    }
  }
}

LockWait LockGraph::wait_of(const Thread& thread) const {
  if (is_parked(status_of(thread))) {
    const Ref<> blocker = known::Thread_parkBlocker.get(thread.java.current);
    return {blocker, owner_of_synchronizer(blocker)};
  }
  const auto owner = monitor_owners_.find(thread.java.awaited.bits());
  return {thread.java.awaited, owner != monitor_owners_.end() ? owner->second->java.object : nullptr};
}

const Thread* LockGraph::waits_for(const Thread& thread, LockKinds kinds) const {
  const JavaStatus status = status_of(thread);
  if (status != JavaStatus::Blocked && (kinds == LockKinds::Monitors || !is_parked(status))) return nullptr;
  const Ref<> owner = wait_of(thread).owner;
  // A lock that is not re-entrant may be released by another thread, so waiting for oneself proves nothing.
  return owner && owner != thread.java.object ? thread_of_object(owner) : nullptr;
}

// A thread waits for at most one other, so a path from any thread ends, joins an earlier path, or closes a cycle.
std::vector<std::vector<const Thread*>> LockGraph::deadlocks(LockKinds kinds) const {
  std::vector<std::vector<const Thread*>> cycles;
  std::unordered_set<const Thread*> reached;
  for (const Thread* start : threads_) {
    std::vector<const Thread*> path;
    const Thread* next = start;
    for (; next != nullptr && reached.insert(next).second; next = waits_for(*next, kinds)) {
      path.push_back(next);
    }
    const auto repeated = std::find(path.begin(), path.end(), next);
    if (repeated != path.end()) cycles.emplace_back(repeated, path.end());
  }
  return cycles;
}

OwnedSynchronizers::OwnedSynchronizers(std::span<Thread* const> threads) {
  heap::for_each_reachable(threads, [this](Ref<> object) {
    if (const Ref<> owner = owner_of_synchronizer(object))
      by_owner_[owner.bits()].push_back(barrier::take_hold(object));
  });
}

std::span<const Ref<>> OwnedSynchronizers::of(const Thread& thread) const {
  const auto found = by_owner_.find(thread.java.object.bits());
  if (found == by_owner_.end()) return {};
  return found->second;
}

}  // namespace ijen
