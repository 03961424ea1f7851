#include "base/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "base/processor.h"

namespace ijen {
namespace {

// About as long as it takes to sleep and be woken.
constexpr int kSpins = 100;

}  // namespace

bool futex_wait(std::atomic<uint32_t>& word, uint32_t expected, int64_t deadline) {
  constexpr int64_t kNanosPerSecond = 1'000'000'000;
  const timespec until{deadline / kNanosPerSecond, deadline % kNanosPerSecond};
  const int saved_errno = errno;
  const long result = syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                              deadline == kForever ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY);
  const bool timed_out = result != 0 && (errno == ETIMEDOUT || errno == EINVAL);
  errno = saved_errno;
  return !timed_out;
}

void futex_wake(std::atomic<uint32_t>& word, int count) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count); }

void FutexLock::lock_contended() {
  for (int spin = 0; spin < kSpins; ++spin) {
    uint32_t seen = kFree;
    if (state_.load(std::memory_order_relaxed) == kFree && state_.compare_exchange_weak(seen, kHeld)) return;
    spin_pause();
  }
  while (state_.exchange(kContended, std::memory_order_acquire) != kFree) futex_wait(state_, kContended);
}

bool Parker::park(int64_t deadline) {
  uint32_t seen = kEmpty;
  if (state_.compare_exchange_strong(seen, kSleeping)) {
    while (futex_wait(state_, kSleeping, deadline) && state_.load() == kSleeping) {
    }
  }
  return take_permit();
}

}  // namespace ijen
