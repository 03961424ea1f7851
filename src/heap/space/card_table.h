// The card table: a byte for each block, which the write barrier dirties when it stores a reference there.
#pragma once

#include "heap/space/extent.h"
#include "heap/space/side_table.h"

namespace ijen::heap {

class CardTable : public SideTable<uint8_t> {
 public:
  using SideTable::SideTable;

  // Calls visit(card) for each dirty card that covers part of the range. It may clean that card.
  template <class Visit>
  void for_each_dirty(Extent range, Visit visit) const {
    const size_t last = block_after(range.end);
    for (size_t card = next_dirty(block_of(range.begin), last); card < last; card = next_dirty(card, last)) {
      for (; card < last && (*this)[card] != barrier::kCleanCard; ++card) visit(card);
    }
  }

 private:
  // `last` if there is none. It reads no card from there on, since those may be another worker's.
  size_t next_dirty(size_t card, size_t last) const {
    static_assert(barrier::kCleanCard == 0);
    auto eight_at = [this](size_t first) { return load_unaligned<uint64_t>(&(*this)[first]); };
    while (card + 32 <= last &&
           (eight_at(card) | eight_at(card + 8) | eight_at(card + 16) | eight_at(card + 24)) == 0) {
      card += 32;
    }
    for (; card + 8 <= last; card += 8) {
      if (const uint64_t cards = eight_at(card)) return card + std::countr_zero(cards) / 8;
    }
    while (card < last && (*this)[card] == barrier::kCleanCard) ++card;
    return card;
  }
};

}  // namespace ijen::heap
