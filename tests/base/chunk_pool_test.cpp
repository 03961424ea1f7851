#include "base/chunk_pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "base/virtual_memory.h"

namespace ijen {
namespace {

constexpr size_t kPiece = ChunkPool::kPieceSize;
// Clear of the process's own metaspace.
constexpr ChunkPool::Addresses kSixPieces{0x6000'0000, 0x6000'0000 + 2 * kPiece, 0x6000'0000 + 6 * kPiece};

// What a pool must be like from outside: which bytes are in use, and which it has ever handed out.
class PoolModel {
 public:
  explicit PoolModel(ChunkPool& pool) : pool_(pool) {}

  void take(size_t size) {
    const size_t committed = pool_.committed();
    const size_t longest_gap = longest_gap_between_chunks();
    uint8_t* chunk = pool_.take(size);
    if (size <= longest_gap) {
      ASSERT_NE(chunk, nullptr) << "freed neighbours were not joined";
      ASSERT_EQ(pool_.committed(), committed) << "it grew though a freed run would have done";
    }
    if (chunk == nullptr) return;
    ASSERT_TRUE(is_mapped(chunk) && is_mapped(chunk + size - 1));
    ASSERT_TRUE(chunk[0] == 0 && std::memcmp(chunk, chunk + 1, size - 1) == 0) << "it is not zero, or is in use";
    std::memset(chunk, pattern_of(chunk), size);
    chunks_[chunk] = size;
    used_ += size;
    ASSERT_EQ(pool_.used(), used_);
  }

  void give_back(size_t choice) {
    if (chunks_.empty()) return;
    const auto [chunk, size] = *std::next(chunks_.begin(), static_cast<ptrdiff_t>(choice % chunks_.size()));
    ASSERT_TRUE(chunk[0] == pattern_of(chunk) && std::memcmp(chunk, chunk + 1, size - 1) == 0) << "it was damaged";
    pool_.give_back(chunk, size);
    chunks_.erase(chunk);
    used_ -= size;
    ASSERT_EQ(pool_.used(), used_);
  }

  bool is_empty() const { return chunks_.empty(); }

 private:
  static uint8_t pattern_of(const uint8_t* chunk) { return 1 + reinterpret_cast<uintptr_t>(chunk) / 64 % 255; }
  bool is_mapped(const uint8_t* address) const { return pool_.contains(reinterpret_cast<uintptr_t>(address)); }

  // Only within a piece, since what lies between two may not be the pool's.
  size_t longest_gap_between_chunks() const {
    size_t longest = 0;
    uintptr_t previous_end = 0;
    for (const auto& [chunk, size] : chunks_) {
      const auto begin = reinterpret_cast<uintptr_t>(chunk);
      if ((previous_end - 1) / kPiece == begin / kPiece) longest = std::max(longest, begin - previous_end);
      previous_end = begin + size;
    }
    return longest;
  }

  ChunkPool& pool_;
  std::map<uint8_t*, size_t> chunks_;
  size_t used_ = 0;
};

TEST(ChunkPool, MatchesItsModelAsSizesComeAndGo) {
  for (uint32_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const uintptr_t taken_by_host = kSixPieces.lowest + seed % 6 * kPiece + page_size();
    uint8_t* obstacle = map_memory_at(taken_by_host, page_size(), Protection::ReadWrite);
    ASSERT_NE(obstacle, nullptr);
    ChunkPool pool(kSixPieces, GiB);
    PoolModel model(pool);
    for (int phase = 0; phase < 8; ++phase) {
      const size_t largest = size_t{64} << random() % 13;
      const bool is_growing = phase % 2 == 0;
      for (int step = 0; step < 400; ++step) {
        if (random() % 4 < (is_growing ? 3U : 1U)) {
          ASSERT_NO_FATAL_FAILURE(model.take(align_up(1 + random() % largest, 64)));
        } else {
          ASSERT_NO_FATAL_FAILURE(model.give_back(random()));
        }
      }
      pool.trim();
    }
    while (!model.is_empty()) ASSERT_NO_FATAL_FAILURE(model.give_back(0));
    EXPECT_FALSE(pool.contains(taken_by_host));
    EXPECT_TRUE(pool.make_room(5 * kPiece, kPiece));
    EXPECT_FALSE(pool.make_room(5 * kPiece + 1, 0));
    unmap_memory(obstacle, page_size());
  }
}

TEST(ChunkPool, SmallChunksThatFilledItMakeOneLargeOne) {
  ChunkPool pool(kSixPieces, 2 * kPiece);
  std::vector<uint8_t*> chunks;
  while (uint8_t* chunk = pool.take(KiB)) chunks.push_back(chunk);
  EXPECT_EQ(chunks.size(), 2 * kPiece / KiB);
  std::shuffle(chunks.begin(), chunks.end(), std::mt19937(1));
  for (uint8_t* chunk : chunks) pool.give_back(chunk, KiB);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(pool.take(2 * kPiece)), kSixPieces.first);
}

TEST(ChunkPool, HasNoRoomForAnImageWhoseAddressesAreTaken) {
  const std::span image(reinterpret_cast<uint8_t*>(kSixPieces.first), kPiece + 1);
  EXPECT_TRUE(ChunkPool(kSixPieces, GiB).make_room_for_image(image));
  uint8_t* obstacle = map_memory_at(kSixPieces.first + kPiece, page_size(), Protection::ReadWrite);
  EXPECT_FALSE(ChunkPool(kSixPieces, GiB).make_room_for_image(image));
  unmap_memory(obstacle, page_size());
}

}  // namespace
}  // namespace ijen
