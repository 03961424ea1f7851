#include "base/arena.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/bits.h"
#include "base/fatal.h"
#include "base/imaged.h"
#include "base/mutex.h"
#include "base/virtual_memory.h"

namespace ijen {
namespace {

// Small, since a lambda or a reflection accessor has an arena to itself.
constexpr size_t kSmallestChunk = 256;
constexpr size_t kLargestUsualChunk = 64 * KiB;
constexpr size_t kCapacity = 768 * MiB;
constexpr size_t kWorthTrimming = 256 * KiB;

// Chunks have sizes that are powers of two, and a free list for each.
class ChunkPool {
 public:
  ChunkPool() : start_(map_memory_between(metaspace::kLowest, metaspace::kHighest, kCapacity, Protection::ReadWrite)) {}

  uint8_t* take(size_t size) {
    const Locked locked(mutex_);
    used_ += size;
    std::vector<Meta<uint8_t>>& free = free_[std::countr_zero(size)];
    if (!free.empty()) {
      uint8_t* chunk = free.back();
      free.pop_back();
      return chunk;
    }
    require(start_ != nullptr && size <= kCapacity - extent_, "metaspace is exhausted");
    return start_ + std::exchange(extent_, extent_ + size);
  }

  void give_back(uint8_t* chunk, size_t size) {
    discard_memory(chunk, size);
    const Locked locked(mutex_);
    used_ -= size;
    free_[std::countr_zero(size)].emplace_back(chunk);
    freed_since_trim_ += size;
  }

  void trim() {
    const Locked locked(mutex_);
    if (freed_since_trim_ < kWorthTrimming) return;
    freed_since_trim_ = 0;
    std::vector<std::pair<Meta<uint8_t>, uint32_t>> chunks;
    for (size_t order = 0; order < std::size(free_); ++order) {
      for (const Meta<uint8_t> chunk : free_[order]) chunks.emplace_back(chunk, uint32_t{1} << order);
    }
    std::ranges::sort(chunks, {}, [](const auto& chunk) { return chunk.first.bits(); });
    for (size_t next = 0; next < chunks.size();) {
      uint8_t* const first = chunks[next].first;
      size_t size = 0;
      while (next < chunks.size() && chunks[next].first.get() == first + size) size += chunks[next++].second;
      discard_pages(first, size);
    }
  }

  size_t used() const { return used_; }
  std::span<uint8_t> contents() const { return {start_, extent_}; }

  bool continue_after(std::span<uint8_t> imaged) {
    if (imaged.data() != start_ || extent_ != 0) return false;
    extent_ = align_up(imaged.size(), kPageSize);
    return true;
  }

 private:
  Mutex<LockRank::Metaspace> mutex_;
  uint8_t* const start_;
  size_t extent_ = 0;
  size_t used_ = 0;
  size_t freed_since_trim_ = 0;
  std::vector<Meta<uint8_t>> free_[32];
};

ChunkPool& pool() {
  static auto* const pool = new ChunkPool;  // Daemon threads outlive static destructors.
  return *pool;
}

// In a union, so that it has no static destructor.
union Immortal {
  constexpr Immortal() : arena() {}
  ~Immortal() {}  // NOLINT(modernize-use-equals-default): that would delete it.
  Arena arena;
};
IMAGED Immortal immortal;

}  // namespace

struct Arena::Chunk {
  Meta<Chunk> next;
  uint32_t size;
};

Arena::~Arena() {
  for (Chunk* chunk = chunks_; chunk != nullptr;) {
    Chunk* next = chunk->next;
    pool().give_back(reinterpret_cast<uint8_t*>(chunk), chunk->size);
    chunk = next;
  }
}

void* Arena::allocate(size_t size) {
  size = align_up(std::max<size_t>(size, 1), 8);
  const Locked locked(mutex_);
  if (size > room_) {
    const size_t usual = std::clamp<size_t>(size_ / 4, kSmallestChunk, kLargestUsualChunk);
    const size_t chunk_size = std::bit_ceil(std::max(usual, size + sizeof(Chunk)));
    uint8_t* memory = pool().take(chunk_size);
    chunks_ = new (memory) Chunk{chunks_, static_cast<uint32_t>(chunk_size)};
    size_ += chunk_size;
    const size_t room = chunk_size - sizeof(Chunk);
    if (room - size < room_) return memory + sizeof(Chunk);  // The old chunk has more left.
    top_ = memory + sizeof(Chunk);
    room_ = room;
  }
  room_ -= size;
  return std::exchange(top_, top_ + size);
}

size_t metaspace::capacity() { return kCapacity; }
size_t metaspace::used() { return pool().used(); }
size_t metaspace::committed() { return contents().size(); }
void metaspace::trim() { pool().trim(); }
Arena& metaspace::permanent() { return immortal.arena; }
std::span<uint8_t> metaspace::contents() { return pool().contents(); }
bool metaspace::continue_after(std::span<uint8_t> imaged) { return pool().continue_after(imaged); }

}  // namespace ijen
