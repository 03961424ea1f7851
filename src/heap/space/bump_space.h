// A space that is filled from its start and emptied as a whole.
//
// It has a fixed range of addresses, of which it may use `capacity` bytes. It remembers how far it has ever been
// written, since memory beyond that needs no zeroing and has no pages to give back.
#pragma once

#include <algorithm>
#include <atomic>
#include <cassert>

#include "heap/space/reservation.h"

namespace ijen::heap {

class BumpSpace {
 public:
  // Huge pages back all but the first `small_paged` bytes, which are all that a small program touches.
  BumpSpace(Reservation& memory, uint8_t* begin, size_t reserved, size_t small_paged);

  uint8_t* begin() const { return begin_; }
  uint8_t* top() const { return top_.load(std::memory_order_relaxed); }
  uint8_t* reserved_end() const { return reserved_end_; }
  size_t used() const { return top() - begin_; }
  size_t capacity() const { return capacity_; }
  size_t committed() const { return committed_; }
  bool holds(const void* address) const { return address >= begin_ && address < top(); }

  Extent extent() const { return {begin_, top()}; }
  // The bytes that may be resident.
  size_t touched() const { return std::max(dirty_end_, top()) - begin_; }

  // These two are safe for several threads. The first gives as much as it can of `wanted`, and nothing if the space
  // would hold more than `limit` bytes with even `least`, or the system has no memory for it.
  Claim claim(size_t least, size_t wanted, size_t limit) {
    uint8_t* start = top();
    size_t size = 0;
    do {
      if (static_cast<size_t>(start - begin_) + least > limit) return {};
      size = std::min<size_t>(wanted, (begin_ + limit - start) & ~ptrdiff_t{7});
      const size_t needed = start - begin_ + size + kept_room_;
      if (needed > committed_.load(std::memory_order_acquire) && !commit(needed)) return {};
    } while (!top_.compare_exchange_weak(start, start + size, std::memory_order_relaxed));
    return {start, size, start < dirty_end_ ? std::min<size_t>(size, dirty_end_ - start) : 0};
  }
  // Takes back the unwritten end of the newest claim. False for any other.
  bool give_back(Extent unused) { return top_.compare_exchange_strong(unused.end, unused.begin); }

  // The rest are for a safepoint.
  void set_top(uint8_t* new_top) {
    assert(begin_ <= new_top && new_top <= begin_ + committed_);
    dirty_end_ = std::max(dirty_end_, top());
    top_.store(new_top, std::memory_order_relaxed);
  }
  void set_capacity(size_t capacity);
  // From now on so many bytes beyond the top stay committed. False if the system refuses them.
  bool keep_room(size_t size) {
    kept_room_ = size;
    return commit(used() + size);
  }
  // Gives back the free pages beyond the first `kept` bytes.
  void trim(size_t kept);

 private:
  bool commit(size_t size);

  Reservation& memory_;
  uint8_t* begin_;
  uint8_t* reserved_end_;
  uint8_t* dirty_end_;  // Beyond both this and the top, all is zero.
  size_t capacity_ = 0;
  size_t kept_room_ = 0;
  std::atomic<size_t> committed_ = 0;
  std::atomic<uint8_t*> top_;
};

}  // namespace ijen::heap
