// The work that threads have done on classes, for jstat and the beans.
#pragma once

#include <atomic>
#include <functional>
#include <utility>

#include "base/os.h"
#include "base/striped.h"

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
  Count
};

// Each thread adds to the totals of its own stripe, and a reader sums them.
struct ClassTotals {
  using Total = std::atomic<int64_t>;
  struct OfWork {
    Total nanos, own_nanos, count;
  };

  static ClassTotals& own() { return stripes[own_stripe()]; }
  // It takes a member, or a function that picks one.
  template <class Pick>
  static int64_t sum_of(Pick pick) {
    int64_t sum = 0;
    stripes.for_each([&](const ClassTotals& totals) { sum += std::invoke(pick, totals); });
    return sum;
  }

  OfWork of_work[static_cast<size_t>(ClassWork::Count)];
  Total initializations, linkings;
  Total boot_bytes, other_bytes;  // Of the class files that have been defined.

  static Striped<ClassTotals> stripes;
};
inline constinit Striped<ClassTotals> ClassTotals::stripes;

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
    ClassTotals::OfWork& totals = ClassTotals::own().of_work[kIndex];
    if (is_outermost_) totals.nanos += nanos;
    if constexpr (kIsSpecific) {
      totals.own_nanos += nanos - std::exchange(nested_class_work_nanos, nested_before_ + nanos);
      ++totals.count;
    }
  }
  ClassWorkTimer(const ClassWorkTimer&) = delete;
  ClassWorkTimer& operator=(const ClassWorkTimer&) = delete;

  // Such work nests, and here only a thread's outermost counts.
  static int64_t total_nanos() { return sum_of(&ClassTotals::OfWork::nanos); }
  // These two are not kept for Any. The first leaves out all other work on classes that went on inside.
  static int64_t own_nanos() { return sum_of(&ClassTotals::OfWork::own_nanos); }
  static uint64_t count() { return sum_of(&ClassTotals::OfWork::count); }

 private:
  static constexpr bool kIsSpecific = work != ClassWork::Any;
  static constexpr auto kIndex = static_cast<size_t>(work);

  static int64_t sum_of(ClassTotals::Total ClassTotals::OfWork::*member) {
    return ClassTotals::sum_of([=](const ClassTotals& totals) { return (totals.of_work[kIndex].*member).load(); });
  }

  static inline thread_local constinit int depth_ = 0;
  bool is_outermost_;
  int64_t start_;
  int64_t nested_before_ = 0;
};

}  // namespace ijen
