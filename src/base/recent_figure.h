// A figure that the system may change, and that costs too much to read at each use.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/os.h"

namespace ijen {

class RecentFigure {
 public:
  // Threads that find it stale together each read it.
  template <class Read>
  uint64_t get(Read read) {
    constexpr int64_t kFreshNanos = 20'000'000;
    const int64_t now = monotonic_nanos();
    if (now >= stale_at_) {
      figure_ = read();
      stale_at_ = now + kFreshNanos;
    }
    return figure_;
  }

 private:
  std::atomic<uint64_t> figure_ = 0;
  std::atomic<int64_t> stale_at_ = 0;
};

}  // namespace ijen
