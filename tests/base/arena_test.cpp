#include "base/arena.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <span>
#include <vector>

#include "base/bits.h"
#include "base/virtual_memory.h"

namespace ijen {
namespace {

TEST(Arena, GivesZeroedDisjointMemoryThatFitsInAMetaPointer) {
  std::mt19937 random(1);
  for (int round = 0; round < 3; ++round) {  // Later rounds reuse the chunks that earlier ones dirtied.
    Arena arena;
    std::vector<std::span<uint8_t>> pieces;
    for (int i = 0; i < 500; ++i) {
      const size_t size = 1 + random() % (i % 50 == 0 ? 100'000 : 300);
      const std::span piece(arena.make_array<uint8_t>(size), size);
      ASSERT_EQ(Meta<uint8_t>(piece.data()).get(), piece.data());
      ASSERT_EQ(reinterpret_cast<uintptr_t>(piece.data()) % 8, 0U);
      ASSERT_EQ(std::count(piece.begin(), piece.end(), 0), static_cast<ptrdiff_t>(size));
      std::fill(piece.begin(), piece.end(), 1 + i % 255);
      pieces.push_back(piece);
    }
    for (size_t i = 0; i < pieces.size(); ++i) {
      EXPECT_EQ(std::count(pieces[i].begin(), pieces[i].end(), 1 + i % 255), std::ssize(pieces[i]));
    }
  }
}

TEST(Arena, GivesEverythingBackWhenItEnds) {
  const size_t before = metaspace::used();
  {
    Arena arena;
    arena.allocate(5000);
    EXPECT_GE(metaspace::used(), before + 5000);
  }
  EXPECT_EQ(metaspace::used(), before);
}

TEST(Arena, TrimGivesBackRunsOfSmallChunksAndSparesTheLiving) {
  std::vector<std::unique_ptr<Arena>> arenas(8192);
  std::vector<int*> numbers;
  for (std::unique_ptr<Arena>& arena : arenas) {
    arena = std::make_unique<Arena>();
    numbers.push_back(arena->make<int>(7));
  }
  constexpr size_t kSpacing = 1000;
  for (size_t i = 0; i < arenas.size(); ++i) {
    if (i % kSpacing != 0) arenas[i].reset();
  }
  const int* far_from_the_living = numbers[7 * kSpacing + kSpacing / 2];
  EXPECT_EQ(resident_bytes(far_from_the_living, sizeof(int)), page_size());
  metaspace::trim();
  EXPECT_EQ(resident_bytes(far_from_the_living, sizeof(int)), 0U);
  for (size_t i = 0; i < arenas.size(); i += kSpacing) EXPECT_EQ(*numbers[i], 7);
}

}  // namespace
}  // namespace ijen
