// The time of day.
#pragma once

#include <chrono>

namespace ijen {

// Since 1970, as System.currentTimeMillis has it.
inline int64_t wall_clock_millis() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

inline int64_t wall_clock_nanos() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace ijen
