#include "base/chunk_pool.h"

#include <algorithm>
#include <cassert>
#include <cerrno>
#include <utility>

#include "base/virtual_memory.h"

namespace ijen {

ChunkPool::ChunkPool(Addresses addresses, size_t capacity) : addresses_(addresses), capacity_(capacity) {
  assert(addresses.lowest <= addresses.first && addresses.first < addresses.end && addresses.end <= kReach);
}

ChunkPool::~ChunkPool() {
  for (uintptr_t piece = addresses_.lowest; piece < addresses_.end; piece += kPieceSize) {
    if (contains(piece)) unmap_memory(reinterpret_cast<void*>(piece), kPieceSize);
  }
}

bool ChunkPool::grow() {
  const size_t all = addresses_.end - addresses_.lowest;
  for (; passed_ < all && mapped_ < capacity_; passed_ += kPieceSize) {
    const uintptr_t piece = addresses_.lowest + (addresses_.first - addresses_.lowest + passed_) % all;
    if (map_memory_at(piece, kPieceSize, Protection::ReadWrite) == nullptr) {
      if (errno == EEXIST) continue;
      return false;  // The system is short of memory, which may pass.
    }
    if (piece != fresh_end_) {
      freed_.add(fresh_, fresh_size());
      committed_ += fresh_size();
      fresh_ = piece;
    }
    fresh_end_ = piece + kPieceSize;
    is_mapped_[piece / kPieceSize] = true;
    mapped_ += kPieceSize;
    passed_ += kPieceSize;
    return true;
  }
  return false;
}

void ChunkPool::note_room() {
  room_.store(freed_.total() + fresh_size(), std::memory_order_relaxed);
  room_in_a_row_.store(std::max(freed_.longest(), fresh_size()), std::memory_order_relaxed);
}

uint8_t* ChunkPool::take(size_t size) {
  const Locked locked(mutex_);
  std::optional<size_t> chunk = freed_.take(size);
  if (!chunk) {
    while (fresh_size() < size) {
      if (!grow()) return nullptr;
    }
    chunk = std::exchange(fresh_, fresh_ + size);
    committed_ += size;
  }
  used_ += size;
  note_room();
  assert(used_ <= committed_ && committed_ <= mapped_);
  return reinterpret_cast<uint8_t*>(*chunk);
}

void ChunkPool::give_back(uint8_t* chunk, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(chunk);
  assert(contains(address) && contains(address + size - 1) && size <= used_);
  discard_memory(chunk, size);
  const Locked locked(mutex_);
  used_ -= size;
  freed_.add(address, size);
  freed_since_trim_ += size;
}

bool ChunkPool::make_room(size_t total, size_t in_a_row) {
  if (room_ >= total && room_in_a_row_ >= in_a_row) return true;
  const Locked locked(mutex_);
  while (freed_.total() + fresh_size() < total || std::max(freed_.longest(), fresh_size()) < in_a_row) {
    if (!grow()) return false;
  }
  note_room();
  return true;
}

void ChunkPool::trim() {
  constexpr size_t kWorthTrimming = 256 * KiB;
  const Locked locked(mutex_);
  if (freed_since_trim_ < kWorthTrimming) return;
  freed_since_trim_ = 0;
  for (const auto& [address, size] : freed_.by_start()) discard_pages(reinterpret_cast<void*>(address), size);
}

std::span<uint8_t> ChunkPool::contents() const {
  const bool is_one_range = fresh_ == addresses_.first + committed_;
  if (!is_one_range) return {};
  return {reinterpret_cast<uint8_t*>(addresses_.first), committed_};
}

bool ChunkPool::make_room_for_image(std::span<uint8_t> imaged) {
  return committed_ == 0 && make_room(imaged.size(), imaged.size()) && committed_ == 0 &&
         fresh_ == reinterpret_cast<uintptr_t>(imaged.data());
}

void ChunkPool::continue_after(std::span<uint8_t> imaged) {
  assert(make_room_for_image(imaged));
  committed_ = align_up(imaged.size(), page_size());
  fresh_ += committed_;
  note_room();
}

}  // namespace ijen
