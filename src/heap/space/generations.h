// The spaces of a generational heap, in one reservation:
//
//     | old: as large as the whole heap may be | survivor | eden | survivor |
//
// The capacities add up to at most the heap's limit, so the old generation's addresses have room for everything that
// is young. Hence a promotion cannot fail, a full collection leaves the young generation empty, and live data can take
// all of -Xmx while the young generation gives way. Eden is in the middle so that it and either survivor are one range.
#pragma once

#include <memory>

#include "heap/space/card_table.h"
#include "heap/space/mark_bitmap.h"
#include "heap/space/tenured_space.h"

namespace ijen::heap {

class Generations {
 public:
  // Null if the system has no such room. The sizes are the most that each space will be given.
  static std::unique_ptr<Generations> reserve(size_t old_size, size_t eden_size, size_t survivor_size);
  ~Generations();

  // The survivor space that is in use, and the one that is empty between collections.
  BumpSpace& survivors() { return survivor_spaces_[current_]; }
  BumpSpace& spare() { return survivor_spaces_[1 - current_]; }
  void swap_survivors() { current_ = 1 - current_; }

  bool is_young(const void* address) const { return address >= old.reserved_end(); }

  // In order of address.
  template <class Visit>
  void for_each_space(Visit visit) {
    for (BumpSpace* space : {static_cast<BumpSpace*>(&old), &survivor_spaces_[0], &eden, &survivor_spaces_[1]}) {
      visit(*space);
    }
  }

  TenuredSpace old;
  BumpSpace eden;
  CardTable cards;
  MarkBitmap marks;
  SideTable<Ref<>> destinations;  // While compacting: where the first live word of each block goes.

 private:
  Generations(uint8_t* begin, size_t size, size_t old_size, size_t survivor_size);

  BumpSpace survivor_spaces_[2];
  int current_ = 0;
};

}  // namespace ijen::heap
