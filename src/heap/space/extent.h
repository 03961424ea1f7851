// Stretches of the heap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace ijen::heap {

struct Extent {
  uint8_t* begin = nullptr;
  uint8_t* end = nullptr;

  size_t size() const { return end - begin; }
  bool is_empty() const { return begin == end; }

  // A fair share for one worker, and for the time between two looks for a safepoint.
  static constexpr size_t kPartSize = size_t{1} << 20;
  size_t part_count(size_t part_size = kPartSize) const { return (size() + part_size - 1) / part_size; }
  Extent part(size_t index, size_t part_size = kPartSize) const {
    return {begin + index * part_size, std::min(begin + (index + 1) * part_size, end)};
  }
};

// Memory that has been taken from a space but not zeroed yet, which is slow and needs no lock.
struct Claim {
  uint8_t* start = nullptr;
  size_t size = 0;
  size_t dirty_size = 0;

  explicit operator bool() const { return start != nullptr; }
  Extent extent() const { return {start, start + size}; }
  uint8_t* zeroed() const {
    if (dirty_size != 0) std::memset(start, 0, dirty_size);
    return start;
  }
};

// Fills memory that objects have left, so that a stale reference to it faults at its first use.
inline void poison(uint8_t* begin, const uint8_t* end) {
  constexpr int kPoison = 0xba;  // As a class word it is outside metaspace, and is no forwarding mark.
  if (begin < end) std::memset(begin, kPoison, end - begin);
}

}  // namespace ijen::heap
