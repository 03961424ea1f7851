// An object's new address is its block's destination plus the marked words before it in the block, as in Kermany and
// Petrank's Compressor. That needs no header and no dead object, so one pass can both update and move each object.
#include "heap/collector/compact.h"

namespace ijen::heap {
namespace {

// std::popcount would be a call to a table-driven routine, unless the whole VM were built for newer processors.
uint32_t count_bits(uint64_t bits) {
  asm("popcnt %0, %0" : "+r"(bits) : : "cc");
  return static_cast<uint32_t>(bits);
}

class Compactor {
 public:
  explicit Compactor(Generations& spaces)
      : spaces_(spaces), first_moved_(object_at(spaces.marks.next_unmarked(spaces.old.begin(), spaces.old.top()))) {}

  void run(const Roots& roots) {
    choose_destinations();
    update_roots(roots);
    uint8_t* top = spaces_.old.begin();
    spaces_.for_each_space([&](const BumpSpace& space) { top = slide(space, top); });
    spaces_.for_each_space([&](const BumpSpace& space) {
      spaces_.marks.discard(space.begin(), space.top());
      spaces_.destinations.discard(space.begin(), space.top());
      spaces_.cards.discard(space.begin(), space.top());
    });
    spaces_.old.shrink_to(top);
  }

 private:
  void choose_destinations() {
    uint32_t next = first_moved_.bits() / MarkBitmap::kBitsPerWord * MarkBitmap::kBitsPerWord;
    const size_t first_block = MarkBitmap::word_of(first_moved_);
    spaces_.for_each_space([&](const BumpSpace& space) {
      const size_t last = block_after(space.top());
      for (size_t block = std::max(first_block, block_of(space.begin())); block < last; ++block) {
        const uint64_t bits = spaces_.marks[block];
        if (bits == 0) continue;
        spaces_.destinations[block] = Ref<>::from_bits(next);
        next += count_bits(bits);
      }
    });
  }

  void update(Ref<>& slot) const {
    const Ref<> object = slot;
    if (object.bits() < first_moved_.bits()) return;  // Null too.
    const size_t block = MarkBitmap::word_of(object);
    const uint32_t words_before = count_bits(spaces_.marks[block] & (MarkBitmap::bit_of(object) - 1));
    slot = Ref<>::from_bits(spaces_.destinations[block].bits() + words_before);
  }

  void update_roots(const Roots& roots) const {
    auto update_root = [this](Ref<>& root) { update(root); };
    // Frames show copies of their classes' mirrors, which must still be the old addresses.
    roots.visit_strong(update_root);
    roots.client.visit_class_references(update_root);
    roots.visit_weak([this](Ref<>& root) {
      if (root && !spaces_.marks.is_marked(root)) root = nullptr;
      update(root);
    });
  }

  // Gives the end of what it has placed at `to`.
  uint8_t* slide(const BumpSpace& space, uint8_t* to) {
    uint8_t* const end = space.top();
    for (uint8_t* from = space.begin(); (from = spaces_.marks.next_marked(from, end)) != end;) {
      for (const uint8_t* run_end = spaces_.marks.next_unmarked(from, end); from != run_end;) {
        const Ref<> object = object_at(from);
        const size_t size = object->size();
        for_each_run_and_referent(object, [this](Ref<>* first, size_t count) {
          for (size_t i = 0; i < count; ++i) update(first[i]);
        });
        if (to != from) {
          move_object(to, from, size);
          spaces_.old.record_object(to, size);
        }
        from += size;
        to += size;
      }
    }
    return to;
  }

  Generations& spaces_;
  const Ref<> first_moved_;  // All below it is live, and stays.
};

}  // namespace

void compact(Generations& spaces, const Roots& roots) { Compactor(spaces).run(roots); }

}  // namespace ijen::heap
