// A table with one entry for each block of the heap. It starts as zeros, and only the pages that are written cost.
#pragma once

#include <atomic>

#include "base/bits.h"
#include "base/virtual_memory.h"
#include "object/barrier.h"

namespace ijen::heap {

// A block is the stretch of heap that one card covers.
inline size_t block_size() { return object_alignment() << barrier::kReferencesToCardShift; }

inline size_t block_of(const void* address) { return reinterpret_cast<uintptr_t>(address) >> barrier::card_shift(); }
inline size_t block_after(const uint8_t* end) { return block_of(end + block_size() - 1); }
inline uint8_t* start_of_block(size_t block) { return reinterpret_cast<uint8_t*>(block * block_size()); }

template <class Entry>
class SideTable {
 public:
  // One that is only readable is written where commit() has allowed it.
  SideTable(const uint8_t* begin, size_t size, Protection protection = Protection::ReadWrite)
      : bytes_(size / block_size() * sizeof(Entry) + page_size()) {
    memory_ = map_memory(bytes_, protection);
    biased_ = reinterpret_cast<uintptr_t>(memory_) - block_of(begin) * sizeof(Entry);
  }
  ~SideTable() {
    if (memory_ != nullptr) unmap_memory(memory_, bytes_);
  }
  SideTable(const SideTable&) = delete;
  SideTable& operator=(const SideTable&) = delete;

  void swap(SideTable& other) {
    std::swap(memory_, other.memory_);
    std::swap(biased_, other.biased_);
    std::swap(bytes_, other.bytes_);
  }

  bool is_mapped() const { return memory_ != nullptr; }
  // With the entry of `end` itself, which a barrier marks for an empty range there.
  bool commit(const uint8_t* begin, const uint8_t* end) const {
    const uintptr_t first = align_down(biased_ + block_of(begin) * sizeof(Entry), page_size());
    const uintptr_t last = align_up(biased_ + (block_of(end) + 1) * sizeof(Entry), page_size());
    return protect_memory(reinterpret_cast<void*>(first), last - first, Protection::ReadWrite);
  }
  // Where the entry of block 0 would be.
  uintptr_t base() const { return biased_; }
  Entry& operator[](size_t block) const { return *reinterpret_cast<Entry*>(biased_ + block * sizeof(Entry)); }

  // For an entry that another thread may be using. They order nothing, and compile to plain moves.
  Entry load(size_t block) const { return std::atomic_ref((*this)[block]).load(std::memory_order_relaxed); }
  void store(size_t block, Entry entry) const {
    std::atomic_ref((*this)[block]).store(entry, std::memory_order_relaxed);
  }

  // Each zeroes the entries of the blocks that start in the range. The second gives their pages back.
  void clear(const uint8_t* begin, const uint8_t* end) const {
    if (begin >= end) return;
    std::memset(static_cast<void*>(&(*this)[block_after(begin)]), 0,
                (block_after(end) - block_after(begin)) * sizeof(Entry));
  }
  void discard(const uint8_t* begin, const uint8_t* end) const {
    if (begin >= end) return;
    discard_memory(&(*this)[block_after(begin)], (block_after(end) - block_after(begin)) * sizeof(Entry));
  }

 private:
  size_t bytes_;
  uint8_t* memory_;
  uintptr_t biased_;
};

}  // namespace ijen::heap
