// The old generation: objects with no gaps between them, and a table that finds the object under any card.
//
// Classes are unloaded only by a collection that also squeezes out every dead object, so it can always be parsed.
#pragma once

#include "heap/space/bump_space.h"
#include "heap/space/objects.h"
#include "heap/space/side_table.h"

namespace ijen::heap {

class TenuredSpace : public BumpSpace {
 public:
  TenuredSpace(uint8_t* begin, size_t reserved, size_t small_paged)
      : BumpSpace(begin, reserved, small_paged), first_objects_(begin, reserved) {}

  bool is_mapped() const { return first_objects_.is_mapped(); }

  // Safe for several threads: each block starts within just one object.
  Claim claim_object(size_t size, size_t limit) {
    const Claim claimed = claim(size, limit);
    if (claimed) record_object(claimed.start, size);
    return claimed;
  }

  void record_object(const uint8_t* start, size_t size) {
    for (size_t block = block_after(start), last = block_after(start + size); block < last; ++block) {
      first_objects_[block] = object_at(start);
    }
  }

  // The object that holds the block's first byte.
  Ref<> first_object(size_t block) const { return first_objects_[block]; }

  void shrink_to(uint8_t* new_top) {
    first_objects_.discard(new_top, top());
    set_top(new_top);
  }

  // Calls visit(Ref<>* first, Ref<>* end) for the references, referents too, that lie between a block's start and `to`.
  template <class Visit>
  void for_each_run_between(uint8_t* from, uint8_t* to, Visit visit) const {
    auto* const lowest = reinterpret_cast<Ref<>*>(from);
    auto* const highest = reinterpret_cast<Ref<>*>(to);
    for (uint8_t* next = address_of(first_object(block_of(from))); next < to;) {
      const Ref<> object = object_at(next);
      next += object->size();
      for_each_run_and_referent(object, [&](Ref<>* first, size_t count) {
        visit(std::max(first, lowest), std::min(first + count, highest));
      });
    }
  }

 private:
  SideTable<Ref<>> first_objects_;
};

}  // namespace ijen::heap
