// All performance counters at one moment, under HotSpot's names and in the layout of its file.
#pragma once

#include <cstdint>
#include <string>

namespace ijen::service {

inline constexpr size_t kCounterFileSize = size_t{32} * 1024;

// A later sample has each counter in the same place, and may have more at its end.
struct CounterSample {
  std::string bytes;
  size_t clock_end = 0;  // What comes before this changes all the time.
};

// The caller is a running thread. `start_nanos` is the uptime at which the VM had started, or 0.
CounterSample take_counter_sample(int64_t start_nanos);

}  // namespace ijen::service
