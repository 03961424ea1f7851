// Copying references, 32 bytes at a time if the processor has AVX2.
#include "base/bits.h"
#include "object/barrier.h"

namespace ijen::barrier {
namespace {

// A processor may split a wide access, but only where cache lines meet, which is never inside an aligned word.
template <size_t size>
struct Block {
  using Bits [[gnu::vector_size(size), gnu::aligned(4), gnu::may_alias]] = uint32_t;

  [[gnu::always_inline]] void load(const uint8_t* from) { bits = *reinterpret_cast<const volatile Bits*>(from); }
  [[gnu::always_inline]] void store(uint8_t* to) const { *reinterpret_cast<volatile Bits*>(to) = bits; }

  Bits bits;
};

// For one to two blocks, which may overlap.
template <size_t block_size>
[[gnu::always_inline]] inline void move_ends(uint8_t* to, const uint8_t* from, size_t size) {
  Block<block_size> first, last;
  first.load(from);
  last.load(from + size - block_size);
  first.store(to);
  last.store(to + size - block_size);
}

}  // namespace

[[gnu::target_clones("avx2", "default")]] void move_words(void* target, const void* source, size_t size) {
  constexpr size_t kStep = 32;
  auto* to = static_cast<uint8_t*>(target);
  const auto* from = static_cast<const uint8_t*>(source);
  if (size == 0) return;
  if (size < 8) return move_ends<4>(to, from, size);
  if (size < 16) return move_ends<8>(to, from, size);
  if (size < kStep) return move_ends<16>(to, from, size);

  // The ends are read first and written last, so that the stores between them can be aligned.
  Block<kStep> first, last, block;
  first.load(from);
  last.load(from + size - kStep);
  const size_t begin = kStep - reinterpret_cast<uintptr_t>(to) % kStep;
  const size_t end = begin + align_down(size - begin, kStep);
  if (static_cast<size_t>(to - from) >= size) {
#pragma GCC unroll 4
    for (size_t at = begin; at != end; at += kStep) {
      block.load(from + at);
      block.store(to + at);
    }
  } else {
#pragma GCC unroll 4
    for (size_t at = end; at != begin; at -= kStep) {
      block.load(from + at - kStep);
      block.store(to + at - kStep);
    }
  }
  first.store(to);
  last.store(to + size - kStep);
}

}  // namespace ijen::barrier
