#include "base/lock_statistics.h"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "base/log.h"
#include "base/striped.h"

namespace ijen {
namespace {

struct LockCounts {
  std::atomic<uint64_t> taken;
  std::atomic<uint64_t> contended;
};

// Or the counting would be contended itself.
constinit Striped<std::array<LockCounts, kLockRankCount>> lock_counts;

void print_lock_statistics() {
  std::string text = fmt::format("{:<20}{:>14}{:>14}\n", "Mutex", "Taken", "Contended");
  for (size_t rank = 0; rank < kLockRankCount; ++rank) {
    uint64_t taken = 0;
    uint64_t contended = 0;
    lock_counts.for_each([&](const auto& counts) {
      taken += counts[rank].taken;
      contended += counts[rank].contended;
    });
    if (taken != 0) text += fmt::format("{:<20}{:>14}{:>14}\n", name_of(static_cast<LockRank>(rank)), taken, contended);
  }
  write_console(Console::Out, text);
}

}  // namespace

void lock_and_count(FutexLock& lock, LockRank rank) {
  LockCounts& counts = lock_counts[own_stripe()][static_cast<size_t>(rank)];
  counts.taken.fetch_add(1, std::memory_order_relaxed);
  if (lock.try_lock()) return;
  counts.contended.fetch_add(1, std::memory_order_relaxed);
  lock.lock();
}

void count_locking_and_print_at_exit() {
  if (!std::exchange(counts_locking, true)) (void)std::atexit(print_lock_statistics);
}

}  // namespace ijen
