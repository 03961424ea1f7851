// Spreading what threads write over many cache lines, so that they seldom meet.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "base/mutex.h"

namespace ijen {

inline constexpr size_t kStripeCount = 32;

// A number for the calling thread. Threads that first ask one after another get different stripes.
inline size_t own_stripe() {
  static constinit std::atomic<size_t> last = 0;
  static thread_local constinit size_t own = 0;
  if (own == 0) own = ++last;
  return own;
}

// For what many threads write: it shares its cache lines with nothing that they only read.
template <class T>
struct alignas(64) Apart {
  T value{};
};

// So many of T, each on cache lines of its own. Any number picks one.
template <class T>
class Striped {
 public:
  T& operator[](size_t number) { return stripes_[number % kStripeCount].value; }

  template <class Visit>
  void for_each(Visit visit) {
    for (Apart<T>& stripe : stripes_) visit(stripe.value);
  }

 private:
  std::array<Apart<T>, kStripeCount> stripes_{};
};

// A mutex that is mostly taken in part. The holder of one stripe may write what belongs to that stripe, and read what
// is written only under the whole.
template <LockRank rank>
class StripedMutex {
 public:
  Mutex<rank>& stripe(size_t number) { return stripes_[number]; }

  void lock() {
    if constexpr (checks::kEnabled) checks::will_lock(rank);
    stripes_.for_each([](Mutex<rank>& part) { part.lock_unchecked(); });
  }
  void unlock() {
    stripes_.for_each([](Mutex<rank>& part) { part.lock_.unlock(); });
    if constexpr (checks::kEnabled) checks::did_unlock(rank);
  }

 private:
  Striped<Mutex<rank>> stripes_;
};

}  // namespace ijen
