#include "heap/concurrent/pacer.h"

#include <algorithm>

#include "base/os.h"

namespace ijen::heap {
namespace {

// Less is not worth a sleep.
constexpr int64_t kSlackNanos = 200'000;
// A thread that allocates little must not wait for the debts of those that allocate much.
constexpr int64_t kMostTimesOwnCost = 64;
constexpr double kLongestNanos = 10e6;

}  // namespace

void Pacer::charge(Thread& self, double nanos) {
  const auto cost = static_cast<int64_t>(std::min(nanos, kLongestNanos));
  const int64_t now = monotonic_nanos();
  int64_t seen = clock_.load(std::memory_order_relaxed);
  int64_t next = 0;
  do {
    next = std::min(std::max(seen, now) + cost, now + static_cast<int64_t>(kLongestNanos));
  } while (!clock_.compare_exchange_weak(seen, next, std::memory_order_relaxed));

  const int64_t delay = std::min(next - now, kMostTimesOwnCost * cost);
  if (next - now < kSlackNanos || delay < kSlackNanos / 4) return;
  slept_nanos_ += delay;
  const Stopped stopped(self);
  Parker().park(now + delay);
}

}  // namespace ijen::heap
