// The memory of metaspace, which arenas take in chunks of any size.
//
// Nothing is reserved for it. It grows by mapping one piece after another, and passes over those that the host process
// or the heap has taken. A chunk is cut from the freed ones, which join as they meet, or else from the fresh memory at
// the end of the newest piece.
#pragma once

#include <atomic>
#include <span>

#include "base/bits.h"
#include "base/free_runs.h"
#include "base/mutex.h"

namespace ijen {

class ChunkPool {
 public:
  static constexpr size_t kPieceSize = 4 * MiB;
  static constexpr uintptr_t kReach = 2 * GiB;  // Of a positive 32-bit number.

  // It grows from `first` up to `end`, and then from `lowest` up to `first`. All are multiples of the pieces' size.
  struct Addresses {
    uintptr_t lowest;
    uintptr_t first;
    uintptr_t end;
  };

  ChunkPool(Addresses addresses, size_t capacity);
  ~ChunkPool();
  ChunkPool(const ChunkPool&) = delete;
  ChunkPool& operator=(const ChunkPool&) = delete;

  // Zeroed. Null if there is no such run, and it cannot grow.
  uint8_t* take(size_t size);
  void give_back(uint8_t* chunk, size_t size);
  // Grows until `total` bytes are free, with `in_a_row` of them together. False if it cannot.
  bool make_room(size_t total, size_t in_a_row);
  // Gives back the pages that small free chunks make up between them.
  void trim();

  bool contains(uintptr_t address) const { return address < kReach && is_mapped_[address / kPieceSize]; }
  size_t used() const { return used_; }
  // All that has ever been handed out.
  size_t committed() const { return committed_; }

  // For the boot image, as in arena.h.
  std::span<uint8_t> contents() const;
  bool make_room_for_image(std::span<uint8_t> imaged);
  void continue_after(std::span<uint8_t> imaged);

 private:
  size_t fresh_size() const { return fresh_end_ - fresh_; }
  bool grow();
  void note_room();

  const Addresses addresses_;
  const size_t capacity_;
  Mutex<LockRank::Metaspace> mutex_;
  FreeRuns freed_;
  // What is free, as of the last change, so that make_room() seldom needs the mutex.
  std::atomic<size_t> room_ = 0, room_in_a_row_ = 0;
  uintptr_t fresh_ = 0, fresh_end_ = 0;
  size_t passed_ = 0;  // How far into the addresses it has come.
  size_t mapped_ = 0;
  size_t freed_since_trim_ = 0;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> committed_ = 0;
  std::atomic<bool> is_mapped_[kReach / kPieceSize] = {};
};

}  // namespace ijen
