// The work that threads have done on classes, for jstat and the beans.
#pragma once

#include <atomic>
#include <utility>

#include "base/os.h"

namespace ijen {

enum class ClassWork : uint8_t {
  Any,  // Loading, linking and initializing together.
  LoadingBootClass,
  FindingBootClass,
  AskingLoader,
  DefiningForLoader,
  Parsing,
  Verifying,
  Initializing,
};

// Of the timers that have ended inside this thread's innermost one.
inline thread_local constinit int64_t nested_class_work_nanos = 0;

template <ClassWork work>
class [[nodiscard]] ClassWorkTimer {
 public:
  ClassWorkTimer() : is_outermost_(depth_++ == 0), start_(kIsSpecific || is_outermost_ ? monotonic_nanos() : 0) {
    if constexpr (kIsSpecific) nested_before_ = std::exchange(nested_class_work_nanos, 0);
  }
  ~ClassWorkTimer() {
    --depth_;
    if (start_ == 0) return;
    const int64_t nanos = monotonic_nanos() - start_;
    if (is_outermost_) total_.fetch_add(nanos, std::memory_order_relaxed);
    if constexpr (kIsSpecific) {
      own_.fetch_add(nanos - std::exchange(nested_class_work_nanos, nested_before_ + nanos), std::memory_order_relaxed);
      count_.fetch_add(1, std::memory_order_relaxed);
    }
  }
  ClassWorkTimer(const ClassWorkTimer&) = delete;
  ClassWorkTimer& operator=(const ClassWorkTimer&) = delete;

  // Such work nests, and here only a thread's outermost counts.
  static int64_t total_nanos() { return total_; }
  // These two are not kept for Any. The first leaves out all other work on classes that went on inside.
  static int64_t own_nanos() { return own_; }
  static uint64_t count() { return count_; }

 private:
  static constexpr bool kIsSpecific = work != ClassWork::Any;

  static inline constinit std::atomic<int64_t> total_ = 0, own_ = 0;
  static inline constinit std::atomic<uint64_t> count_ = 0;
  static inline thread_local constinit int depth_ = 0;
  bool is_outermost_;
  int64_t start_;
  int64_t nested_before_ = 0;
};

inline constinit std::atomic<uint64_t> class_initializations = 0, class_linkings = 0;
// Of the class files that have been defined.
inline constinit std::atomic<size_t> boot_class_bytes = 0, other_class_bytes = 0;

}  // namespace ijen
