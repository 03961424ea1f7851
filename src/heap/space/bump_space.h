// A space that is filled from its start and emptied as a whole.
//
// It has a fixed range of addresses, of which it may use `capacity` bytes. It remembers how far it has ever been
// written, since memory beyond that needs no zeroing and has no pages to give back.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace ijen::heap {

// Memory that has been taken from a space but not zeroed yet, which is slow and needs no lock.
struct Claim {
  uint8_t* start = nullptr;
  size_t dirty_size = 0;

  explicit operator bool() const { return start != nullptr; }
  uint8_t* zeroed() const {
    if (dirty_size != 0) std::memset(start, 0, dirty_size);
    return start;
  }
};

class BumpSpace {
 public:
  // Huge pages back all but the first `small_paged` bytes, which are all that a small program touches.
  BumpSpace(uint8_t* begin, size_t reserved, size_t small_paged);

  uint8_t* begin() const { return begin_; }
  uint8_t* top() const { return top_.load(std::memory_order_relaxed); }
  uint8_t* reserved_end() const { return reserved_end_; }
  size_t used() const { return top() - begin_; }
  size_t capacity() const { return capacity_; }
  bool holds(const void* address) const { return address >= begin_ && address < top(); }

  // Safe for several threads. Fails if the space would then hold more than `limit` bytes.
  Claim claim(size_t size, size_t limit) {
    uint8_t* start = top();
    do {
      if (static_cast<size_t>(start - begin_) + size > limit) return {};
    } while (!top_.compare_exchange_weak(start, start + size, std::memory_order_relaxed));
    return {start, start < dirty_end_ ? std::min<size_t>(size, dirty_end_ - start) : 0};
  }

  // The rest are for a safepoint.
  void set_top(uint8_t* new_top) {
    dirty_end_ = std::max(dirty_end_, top());
    top_.store(new_top, std::memory_order_relaxed);
  }
  // Gives back the pages beyond the new capacity.
  void set_capacity(size_t capacity);
  // Gives back the free pages beyond the first `kept` bytes.
  void trim(size_t kept);

 private:
  uint8_t* begin_;
  uint8_t* reserved_end_;
  uint8_t* dirty_end_;  // Beyond both this and the top, all is zero.
  size_t capacity_ = 0;
  std::atomic<uint8_t*> top_;
};

// Fills memory that objects have left, so that a stale reference to it faults at its first use.
void poison(uint8_t* begin, const uint8_t* end);

}  // namespace ijen::heap
