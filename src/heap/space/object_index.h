// Where the old objects are: a bit at the start of each, and for each block the object that holds its first byte.
//
// So the objects on a card are found without parsing. Gaps need no filler, and dead objects are forgotten by clearing
// bits, without being touched: their classes may be gone.
#pragma once

#include <span>
#include <utility>

#include "heap/space/extent.h"
#include "heap/space/mark_bitmap.h"
#include "heap/space/objects.h"

namespace ijen::heap {

class ObjectIndex {
 public:
  // A *place* is where an object may start, and has a bit in a word for its block.
  static constexpr uint64_t kAllPlaces = UINT64_MAX;

  // Adds objects one after another, with one atomic operation for each block. They show by its destruction.
  class Batch {
   public:
    explicit Batch(const ObjectIndex& index) : index_(index) {}
    ~Batch() { flush(); }
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;

    [[gnu::always_inline]] void add(const uint8_t* start, size_t size) {
      const Ref<> object = object_at(start);
      const Ref<> last_word = object_at(start + size - 1);
      if (MarkBitmap::word_of(object) != block_) {
        flush();
        block_ = MarkBitmap::word_of(object);
      }
      bits_ |= MarkBitmap::bit_of(object);
      const size_t first = MarkBitmap::bits_before(object) == 0 ? block_ : block_ + 1;
      for (size_t block = first; block <= MarkBitmap::word_of(last_word); ++block) {
        index_.first_objects_.store(block, object);
      }
    }
    void flush() {
      if (bits_ != 0) index_.starts.set_atomically(block_, std::exchange(bits_, 0));
    }

   private:
    const ObjectIndex& index_;
    size_t block_ = 0;
    uint64_t bits_ = 0;
  };

  ObjectIndex(const uint8_t* begin, size_t size, Protection protection)
      : starts(begin, size, protection), first_objects_(begin, size, protection) {}
  bool commit(const uint8_t* begin, const uint8_t* end) const {
    return starts.commit(begin, end) && first_objects_.commit(begin, end);
  }
  bool is_mapped() const { return starts.is_mapped() && first_objects_.is_mapped(); }

  void add(const uint8_t* start, size_t size) const { Batch(*this).add(start, size); }
  bool has(Ref<> object) const { return starts.is_marked(object); }
  void clear(Extent range) const { starts.clear(range.begin, range.end); }
  void discard(Extent range) const {
    starts.discard(range.begin, range.end);
    first_objects_.discard(range.begin, range.end);
  }

  // Forgets the objects in the range that are not marked, and gives the bytes of the others. It begins with a block.
  size_t keep_marked(const MarkBitmap& marks, Extent range) const {
    size_t words = 0;
    for (size_t block = block_of(range.begin), last = block_after(range.end); block < last; ++block) {
      const uint64_t beyond = block == block_of(range.end) ? MarkBitmap::bits_from(object_at(range.end)) : 0;
      // The program may be adding an object in the last block.
      if (beyond != 0) {
        __atomic_fetch_and(&starts[block], marks[block] | beyond, __ATOMIC_RELAXED);
      } else if (starts[block] != 0) {
        starts[block] &= marks[block];
      }
      words += std::popcount(marks[block]);
    }
    return words * object_alignment();
  }

  // Its entries here, and its bytes. In a long block, the processor goes on by itself. The compiler would drop
  // a call of it, as one that has no effect.
  [[gnu::always_inline]] void prefetch_with_contents(size_t block) const {
    constexpr size_t kCacheLine = 64, kMostBytes = 512;
    __builtin_prefetch(&starts[block]);
    __builtin_prefetch(&first_objects_[block]);
    for (size_t offset = 0; offset < kMostBytes; offset += kCacheLine)
      __builtin_prefetch(start_of_block(block) + offset);
  }

  // Calls visit(block) for each, with the next few on their way to the cache.
  template <class Visit>
  [[gnu::always_inline]] void go_through(std::span<const uint32_t> blocks, Visit visit) const {
    constexpr size_t kAhead = 4;
    for (size_t i = 0; i < blocks.size() + kAhead; ++i) {
      if (i < blocks.size()) prefetch_with_contents(blocks[i]);
      if (i >= kAhead) visit(blocks[i - kAhead]);
    }
  }

  // Shows each object that has bytes at those places of the block, and perhaps one that ends before such a place.
  template <class Visit>
  [[gnu::always_inline]] void for_each_in(size_t block, uint64_t places, Visit visit) const {
    const uint64_t starts_here = starts_in(block);
    // Subtracting one turns the zeros below the lowest set bit into ones.
    const uint64_t before_first_start = (starts_here - 1) & ~starts_here;
    if ((places & before_first_start) != 0) {
      const Ref<> first = first_objects_.load(block);
      const size_t first_block = MarkBitmap::word_of(first);
      if (first && first_block != block && (starts_in(first_block) & MarkBitmap::bit_of(first)) != 0) visit(first);
    }
    for (places &= ~before_first_start; places != 0;) {
      const uint64_t up_to_place = places ^ (places - 1);
      visit(MarkBitmap::object_of(block, std::bit_width(starts_here & up_to_place) - 1));
      const uint64_t later_starts = starts_here & ~up_to_place;
      places &= ~((later_starts - 1) & ~later_starts);
    }
  }

  // Of those objects, if `is_wanted`: shows each strong slot in the block, and each Reference whose referent lies
  // there.
  template <class IsWanted, class VisitSlot, class VisitReference>
  [[gnu::always_inline]] void for_each_slot_in(size_t block, uint64_t places, IsWanted is_wanted, VisitSlot visit_slot,
                                               VisitReference visit_reference) const {
    auto* const lowest = reinterpret_cast<StoredRef*>(start_of_block(block));
    auto* const highest = reinterpret_cast<StoredRef*>(start_of_block(block + 1));
    for_each_in(block, places, [&](Ref<> object) {
      if (!is_wanted(object)) return;
      for_each_reference_run(*object, [&](StoredRef* first, size_t count) {
        StoredRef* const end = std::min(first + count, highest);
        for (StoredRef* slot = std::max(first, lowest); slot < end; ++slot) visit_slot(slot);
      });
      if (is_reference_object(object) && block_of(referent_slot(object)) == block) [[unlikely]]
        visit_reference(object);
    });
  }

  MarkBitmap starts;

 private:
  // Whoever sees an object's bit sees the object as it was when it was added.
  uint64_t starts_in(size_t block) const { return __atomic_load_n(&starts[block], __ATOMIC_ACQUIRE); }

  SideTable<StoredRef> first_objects_;  // An entry outlives its object, so it counts only while `starts` has it.
};

}  // namespace ijen::heap
