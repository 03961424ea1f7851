// The time that threads have spent on loading, linking and initializing classes, for jstat.
#pragma once

#include <atomic>

#include "base/os.h"

namespace ijen {

inline constinit std::atomic<int64_t> class_work_nanos = 0;

// Those steps nest, and only a thread's outermost counts.
class [[nodiscard]] ClassWorkTimer {
 public:
  ClassWorkTimer() : start_(depth_++ == 0 ? monotonic_nanos() : 0) {}
  ~ClassWorkTimer() {
    if (--depth_ == 0) class_work_nanos.fetch_add(monotonic_nanos() - start_, std::memory_order_relaxed);
  }
  ClassWorkTimer(const ClassWorkTimer&) = delete;
  ClassWorkTimer& operator=(const ClassWorkTimer&) = delete;

 private:
  static inline thread_local constinit int depth_ = 0;
  int64_t start_;
};

}  // namespace ijen
