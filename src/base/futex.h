// Waiting on a word, and the small lock built on that.
#pragma once

#include <atomic>
#include <climits>
#include <cstdint>

namespace ijen {

inline constexpr int64_t kForever = INT64_MAX;

// Sleeps while `word` holds `expected`, at most until monotonic_nanos() reaches `deadline`. May return early.
// False means that the deadline has passed.
bool futex_wait(std::atomic<uint32_t>& word, uint32_t expected, int64_t deadline = kForever);
void futex_wake(std::atomic<uint32_t>& word, int count = INT_MAX);

// A lock with no rank. The VM's own code uses a Mutex.
class FutexLock {
 public:
  bool try_lock() {
    uint32_t seen = kFree;
    return state_.compare_exchange_strong(seen, kHeld, std::memory_order_acquire);
  }
  void lock() {
    if (!try_lock()) lock_contended();
  }
  void unlock() {
    if (state_.exchange(kFree, std::memory_order_release) == kContended) futex_wake(state_, 1);
  }

 private:
  static constexpr uint32_t kFree = 0, kHeld = 1, kContended = 2;
  void lock_contended();

  std::atomic<uint32_t> state_ = kFree;
};

// A permit that one thread waits for and any thread gives.
class Parker {
 public:
  // Takes the permit, waiting for it until the deadline. False if there was none.
  bool park(int64_t deadline = kForever);
  bool take_permit() { return state_.exchange(kEmpty) == kPermit; }
  void unpark() {
    if (state_.exchange(kPermit) == kSleeping) futex_wake(state_, 1);
  }

 private:
  static constexpr uint32_t kEmpty = 0, kPermit = 1, kSleeping = 2;
  std::atomic<uint32_t> state_ = kEmpty;
};

}  // namespace ijen
