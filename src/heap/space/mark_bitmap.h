// A bit for each 8 bytes of the heap, so that one word covers a block. It is all zeros between uses.
#pragma once

#include "heap/space/side_table.h"

namespace ijen::heap {

class MarkBitmap : public SideTable<uint64_t> {
 public:
  static constexpr int kBitsPerWord = 64;
  static_assert(kBlockSize == kBitsPerWord * kObjectAlignment);

  using SideTable::SideTable;

  static size_t word_of(Ref<> object) { return object.bits() / kBitsPerWord; }
  static uint64_t bit_of(Ref<> object) { return uint64_t{1} << object.bits() % kBitsPerWord; }

  bool is_marked(Ref<> object) const { return ((*this)[word_of(object)] & bit_of(object)) != 0; }

  // Sets the object's first bit. False if it was set already.
  bool mark(Ref<> object) const {
    if (is_marked(object)) return false;
    (*this)[word_of(object)] |= bit_of(object);
    return true;
  }

  // Sets all of the object's bits.
  void cover(Ref<> object, size_t size) const {
    const size_t last_bit = object.bits() + size / kObjectAlignment - 1;
    const size_t last_word = last_bit / kBitsPerWord;
    uint64_t bits = -bit_of(object);
    for (size_t word = word_of(object); word < last_word; ++word, bits = ~uint64_t{0}) (*this)[word] |= bits;
    (*this)[last_word] |= bits & ~uint64_t{0} >> (kBitsPerWord - 1 - last_bit % kBitsPerWord);
  }

  // Each gives `end` if there is none before it.
  uint8_t* next_marked(uint8_t* from, uint8_t* end) const { return next_unlike(0, from, end); }
  uint8_t* next_unmarked(uint8_t* from, uint8_t* end) const { return next_unlike(~uint64_t{0}, from, end); }

 private:
  uint8_t* next_unlike(uint64_t skipped, uint8_t* from, uint8_t* end) const {
    if (from >= end) return end;
    size_t word = block_of(from);
    uint64_t bits = ((*this)[word] ^ skipped) & -bit_of(Ref<>(reinterpret_cast<const Object*>(from)));
    for (const size_t last = block_after(end); bits == 0; bits = (*this)[word] ^ skipped) {
      if (++word == last) return end;
    }
    uint8_t* found = start_of_block(word) + std::countr_zero(bits) * kObjectAlignment;
    return found < end ? found : end;
  }
};

}  // namespace ijen::heap
