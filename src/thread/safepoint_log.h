// The line of -Xlog:safepoint.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijen {

// Times are monotonic_nanos().
struct SafepointRecord {
  const char* name = "";
  int64_t previous_end = 0;
  int64_t start = 0;
  int64_t all_stopped = 0;
  int64_t work_done = 0;
  int64_t end = 0;  // All threads have been released.
  size_t running_threads = 0;
  size_t threads = 0;
};

void log_safepoint(const SafepointRecord& record);

}  // namespace ijen
