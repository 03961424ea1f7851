#include "base/mutex.h"

#include <bit>
#include <string_view>

#include "base/fatal.h"

namespace ijen {
namespace {

constexpr std::string_view kRankNames[] = {
#define LOCK_RANK(name) #name,
#include "base/lock_ranks.def"
#undef LOCK_RANK
};

}  // namespace

std::string_view name_of(LockRank rank) { return kRankNames[static_cast<size_t>(rank)]; }

namespace checks {
namespace {

static_assert(kLockRankCount <= 64);

// A bit for each rank.
thread_local constinit uint64_t held_ranks = 0;

int number_of(LockRank rank) { return static_cast<int>(rank); }

bool lasts_across_safepoints(int rank) { return rank <= number_of(LockRank::ThreadList); }

int innermost_held() { return static_cast<int>(std::bit_width(held_ranks)) - 1; }

// The crash report takes mutexes of its own.
[[noreturn]] void report(const std::string& fault) {
  held_ranks = 0;
  die(fault);
}

}  // namespace

void will_lock(LockRank rank) {
  const int wanted = number_of(rank);
  if (innermost_held() >= wanted) {
    report(fmt::format("the mutex {} is taken under {}", kRankNames[wanted], kRankNames[innermost_held()]));
  }
  if (lasts_across_safepoints(wanted) && thread_state == ThreadState::Running) {
    report(fmt::format("a running thread waits for the mutex {}", kRankNames[wanted]));
  }
  held_ranks |= uint64_t{1} << wanted;
}

void did_unlock(LockRank rank) { held_ranks &= ~(uint64_t{1} << number_of(rank)); }

void check_no_mutex_forbids_safepoint() {
  if (!lasts_across_safepoints(innermost_held())) {
    report(fmt::format("a safepoint may come under the mutex {}", kRankNames[innermost_held()]));
  }
}

}  // namespace checks
}  // namespace ijen
