// The spaces of Serial, Parallel and CMS, in one reservation:
//
//     | old: as large as the whole heap may be | survivor | eden | survivor |
//
// The capacities add up to at most the heap's limit, so the old generation's addresses have room for everything that
// is young. Hence a full collection leaves the young generation empty, live data can take all of -Xmx while the young
// generation gives way, and a promotion fails only where gaps have used that room up.
#pragma once

#include <array>

#include "heap/policy/sizing.h"
#include "heap/space/bump_space.h"
#include "heap/space/reservation.h"

namespace ijen::heap {

class Generations {
 public:
  static std::unique_ptr<Reservation> reserve(const HeapLimits& limits);
  Generations(Reservation& memory, const HeapLimits& limits);

  // The survivor space that is in use, and the one that is empty between collections.
  BumpSpace& survivors() { return survivor_spaces_[current_]; }
  const BumpSpace& survivors() const { return survivor_spaces_[current_]; }
  BumpSpace& spare() { return survivor_spaces_[1 - current_]; }
  void swap_survivors() { current_ = 1 - current_; }

  // In order of address.
  std::array<const BumpSpace*, 4> all() const { return {&old, &survivor_spaces_[0], &eden, &survivor_spaces_[1]}; }

  BumpSpace old;
  BumpSpace eden;

 private:
  Generations(Reservation& memory, Extent range, size_t old_size, size_t survivor_size);

  BumpSpace survivor_spaces_[2];
  int current_ = 0;
};

}  // namespace ijen::heap
