// Times as the beans give them, in milliseconds.
#pragma once

#include <cstdint>
#include <ctime>

#include "base/os.h"

namespace ijen::service {

constexpr int64_t to_millis(int64_t nanos) { return nanos / 1'000'000; }

// The time of day at which uptime was zero. It stays the same if the system's clock is set later.
inline int64_t start_time_millis() {
  static const int64_t start = [] {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    return to_millis(now.tv_sec * 1'000'000'000 + now.tv_nsec - uptime_nanos());
  }();
  return start;
}

}  // namespace ijen::service
