// The time that threads have spent on classes, for jstat and the beans.
#pragma once

#include <atomic>

#include "base/os.h"

namespace ijen {

// The first is loading, linking and initializing together.
enum class ClassWork : uint8_t { Any, Verifying, Initializing };

// Such work nests, and only a thread's outermost counts.
template <ClassWork work>
class [[nodiscard]] ClassWorkTimer {
 public:
  ClassWorkTimer() : start_(depth_++ == 0 ? monotonic_nanos() : 0) {}
  ~ClassWorkTimer() {
    if (--depth_ == 0) total_.fetch_add(monotonic_nanos() - start_, std::memory_order_relaxed);
  }
  ClassWorkTimer(const ClassWorkTimer&) = delete;
  ClassWorkTimer& operator=(const ClassWorkTimer&) = delete;

  static int64_t total_nanos() { return total_; }

 private:
  static inline constinit std::atomic<int64_t> total_ = 0;
  static inline thread_local constinit int depth_ = 0;
  int64_t start_;
};

inline constinit std::atomic<uint64_t> class_initializations = 0;

}  // namespace ijen
