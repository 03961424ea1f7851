// Who holds which lock and who waits for it. Everything here is for one safepoint, and means nothing after it.
//
// A lock is a monitor or an ownable synchronizer, such as the one inside a ReentrantLock.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "thread/thread.h"

namespace ijen {

// What a thread is waiting for.
struct LockWait {
  Ref<> lock;   // Null if nothing. For a parked thread it is the blocker, which need not be a lock.
  Ref<> owner;  // A java.lang.Thread, or null.
};

enum class LockKinds : uint8_t { Monitors, MonitorsAndSynchronizers };

class LockGraph {
 public:
  explicit LockGraph(std::span<Thread* const> threads);

  LockWait wait_of(const Thread& thread) const;
  // In each cycle a thread waits for the next, and the last for the first.
  std::vector<std::vector<const Thread*>> deadlocks(LockKinds kinds) const;

 private:
  const Thread* waits_for(const Thread& thread, LockKinds kinds) const;

  std::span<Thread* const> threads_;
  std::unordered_map<uint32_t, const Thread*> monitor_owners_;  // By the bits of the reference.
};

// Nothing but a synchronizer itself records its owner, so making this searches the whole heap.
class OwnedSynchronizers {
 public:
  explicit OwnedSynchronizers(std::span<Thread* const> threads);

  std::span<const Ref<>> of(const Thread& thread) const;

 private:
  std::unordered_map<uint32_t, std::vector<Ref<>>> by_owner_;  // By the bits of the java.lang.Thread.
};

}  // namespace ijen
