// How large the generations are.
//
// The limits are HotSpot's, but the sizes start far below them, since only the pages that are touched cost memory. The
// young generation doubles while its collections take more than a twentieth of the time, and shrinks when they take
// next to none. The old generation's capacity, at which a full collection starts, follows what the last one left.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/bits.h"

namespace ijen::heap {

// The old and the young generation both take addresses, from above metaspace to 32 GiB.
inline constexpr size_t kAddressSpace = 31 * GiB - 64 * MiB;
inline constexpr size_t kLargestHeap = kAddressSpace - 448 * MiB;

struct YoungSizes {
  size_t eden;
  size_t survivor;  // Of each.
};

// Divides a young generation by SurvivorRatio.
YoungSizes divide_young(size_t size);

struct HeapLimits {
  // From the flags, with `default_max` in place of -Xmx if that is not given.
  static HeapLimits from_flags(size_t default_max);
  static size_t default_max_heap();
  void write_to_flags() const;

  size_t max;
  size_t initial;
  size_t young_least;  // Also its first size.
  size_t young_ample;  // It outgrows this only in proportion to the old generation.
  size_t young_max;
  size_t old_first;
};

class SizePolicy {
 public:
  explicit SizePolicy(const HeapLimits& limits);

  const HeapLimits& limits() const { return limits_; }
  size_t young_size() const { return young_size_; }
  size_t old_capacity() const;

  // Each takes when the collection began and ended, in nanoseconds.
  void after_young_collection(int64_t start, int64_t end, size_t old_used, size_t survivors_used);
  // `needed` is what lives and what is about to be allocated, at most the heap's limit. The young generation is empty.
  void after_full_collection(int64_t start, int64_t end, size_t needed, bool was_forced_by_allocation);

 private:
  void grow_young();
  size_t room_for_young(size_t old_used) const;

  HeapLimits limits_;
  size_t young_wanted_;
  size_t young_size_;  // Less than is wanted when the heap is nearly full.
  size_t old_wanted_;
  double recent_pauses_ = 0;  // Decaying sums over young collections, in nanoseconds.
  double recent_time_ = 0;
  int64_t last_end_;
  int64_t last_full_end_;
};

}  // namespace ijen::heap
