// How a continuation's frames lie in the heap while they are *frozen*.
//
// A continuation has a list of StackChunks, from its `tail` through their `parent`s. Each owns two ordinary arrays: a
// long[] with a copy of some frames, and an Object[] with the references that were taken out of them. So the collectors
// know nothing of stacks in the heap. Such a stack is no root, and an old one is scanned only if its cards are dirty.
//
// The long[] is a stack of *records* that grows down, as the real one does. A frame's record is
//
//   a RecordHeader, in the word where the real stack has the frame's base, saved by its callee
//   the registers that a stub has saved, if the frame was stopped at a monitor
//   the address at which the frame goes on
//   the frame's slots, up to its base
//
// Each word that held a reference now holds the number of the next such word, in its low half. The references
// themselves are on a stack in the Object[], in the same order from its top, and below them is what keeps the frame's
// code alive. The monitors that the continuation holds are one more record, on top of all: a copy of their LockEntries.
//
// A *height* counts words from the bottom of the continuation's whole stack. Unlike an address, it never changes.
#pragma once

#include <cstdint>

#include "object/known.h"

namespace ijen {

struct RecordHeader {
  static constexpr uint32_t kMostWords = (1 << 18) - 1;

  uint64_t words : 18;            // With the header.
  uint64_t first_reference : 18;  // The number of that word, or 0 for none.
  uint64_t reference_count : 18;
  uint64_t saved_words : 9;
  uint64_t holds_locks : 1;

  static RecordHeader of(const uint64_t* record) { return std::bit_cast<RecordHeader>(*record); }
};

// Puts the references back into a copy of a record. `references_top` is just past the record's newest one.
inline void restore_references(uint64_t* copy, RecordHeader header, const StoredRef* references_top) {
  for (uint32_t word = header.first_reference; word != 0;) {
    auto* place = reinterpret_cast<uint32_t*>(copy + word);
    word = std::exchange(*place, barrier::load(--references_top).bits());
  }
}

// It is good as long as a Ref is.
class StackChunk {
 public:
  explicit StackChunk(Ref<> object) : object_(object) {}
  static StackChunk tail_of(Ref<> continuation) { return StackChunk(known::Continuation_tail.get(continuation)); }

  explicit operator bool() const { return static_cast<bool>(object_); }
  Ref<> object() const { return object_; }
  StackChunk parent() const { return StackChunk(known::StackChunk_parent.get(object_)); }

  // The heights between which its records lie. Only a tail can be empty.
  uint32_t bottom() const { return known::StackChunk_bottom_height.get(object_); }
  uint32_t top() const { return bottom() + used_words(); }
  uint32_t used_words() const { return -known::StackChunk_sp.get(object_); }
  bool is_empty() const { return used_words() == 0; }
  uint32_t capacity() const { return known::StackChunk_words.get(object_)->length(); }

  // Where a record starts that ends below that height.
  uint64_t* record_at(uint32_t height) const {
    return reinterpret_cast<uint64_t*>(known::StackChunk_words.get(object_)->data()) + capacity() - (height - bottom());
  }

  Ref<ObjectArray> references() const { return known::StackChunk_references.get(object_); }
  uint32_t reference_count() const { return known::StackChunk_reference_count.get(object_); }

  // In words, of all that it and its parents have held.
  uint32_t largest_record() const { return known::StackChunk_largest_record.get(object_); }

  void set_top(uint32_t height, uint32_t reference_count) const {
    // The JDK's assertions call a chunk empty if this has come up to its other fields, which stay zero.
    known::StackChunk_sp.set(object_, -static_cast<int32_t>(height - bottom()));
    known::StackChunk_reference_count.set(object_, reference_count);
  }

 private:
  Ref<> object_;
};

}  // namespace ijen
