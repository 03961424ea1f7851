// The VM's own locks, and the order in which a thread may take them.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/checks.h"
#include "base/futex.h"

namespace ijen {

// A thread takes only mutexes that come later in lock_ranks.def than all that it holds, so none can deadlock.
enum class LockRank : uint8_t {
#define LOCK_RANK(name) name,
#include "base/lock_ranks.def"
#undef LOCK_RANK
};

namespace checks {
void will_lock(LockRank rank);
void did_unlock(LockRank rank);
}  // namespace checks

// A thread that waits for a mutex does not stop for safepoints. So the holder must reach none, unless the rank says
// that all who wait are stopped.
template <LockRank rank>
class Mutex {
 public:
  void lock() {
    if constexpr (checks::kEnabled) checks::will_lock(rank);
    lock_.lock();
  }
  void unlock() {
    lock_.unlock();
    if constexpr (checks::kEnabled) checks::did_unlock(rank);
  }

 private:
  FutexLock lock_;
};

template <LockRank rank>
class [[nodiscard]] Locked {
 public:
  explicit Locked(Mutex<rank>& mutex) : mutex_(mutex) { mutex_.lock(); }
  ~Locked() { mutex_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  Mutex<rank>& mutex_;
};

}  // namespace ijen
