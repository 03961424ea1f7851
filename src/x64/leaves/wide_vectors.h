// For code that is written once for vectors of 16, 32 and 64 bytes.
//
// Such code is a template that is always inlined, into one small function for each width which names the instructions
// that it may use. It passes vectors only by reference, since how a wide one is passed by value depends on those.
#pragma once

#include <bit>
#include <cstring>
#include <utility>

#include "x64/leaves/vectors.h"

namespace ijen::leaves {

// So many bytes, as the intrinsics of <immintrin.h> take them.
template <int size>
using Bits = Vector<long long, size>;  // NOLINT(google-runtime-int)

inline constexpr int kBlockBytes = 16;

template <class V>
[[gnu::always_inline]] inline void load(V& vector, const void* address) {
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = V;
  vector = *static_cast<const Unaligned*>(address);
}

template <class V>
[[gnu::always_inline]] inline void store(void* address, const V& vector) {
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = V;
  *static_cast<Unaligned*>(address) = vector;
}

template <auto pick, class V, size_t... lane>
[[gnu::always_inline]] inline void pick_lanes(V& result, const V& a, const V& b, std::index_sequence<lane...> /*all*/) {
  result = __builtin_shufflevector(a, b, pick(lane, sizeof...(lane))...);
}

// Takes the vectors as lanes of `Element`. Lane i of the result is number pick(i, count) of a's lanes and then b's.
template <class Element, auto pick, class V>
[[gnu::always_inline]] inline void shuffle(V& result, const V& a, const V& b) {
  using Lanes = Vector<Element, sizeof(V)>;
  Lanes picked;
  pick_lanes<pick>(picked, reinterpret_cast<Lanes>(a), reinterpret_cast<Lanes>(b),
                   std::make_index_sequence<sizeof(V) / sizeof(Element)>());
  result = reinterpret_cast<V>(picked);
}

constexpr size_t mirrored_in_block(size_t lane, size_t /*count*/) { return lane ^ (kBlockBytes - 1); }

template <class V>
[[gnu::always_inline]] inline void reverse_bytes_of_blocks(V& blocks) {
  shuffle<uint8_t, mirrored_in_block>(blocks, blocks, blocks);
}

// Puts the block in each 16 bytes.
inline void repeat_block(Bits<16>& blocks, __m128i block) { blocks = block; }
[[gnu::target("avx2")]] inline void repeat_block(Bits<32>& blocks, __m128i block) {
  blocks = _mm256_broadcastsi128_si256(block);
}
[[gnu::target("avx512f")]] inline void repeat_block(Bits<64>& blocks, __m128i block) {
  blocks = _mm512_maskz_broadcast_i32x4(UINT16_MAX, block);
}

// Without carries.
inline void add_to_first_block(Bits<16>& blocks, __m128i block) { blocks ^= block; }
[[gnu::target("avx2")]] inline void add_to_first_block(Bits<32>& blocks, __m128i block) {
  blocks ^= _mm256_zextsi128_si256(block);
}
[[gnu::target("avx512f")]] inline void add_to_first_block(Bits<64>& blocks, __m128i block) {
  blocks ^= _mm512_zextsi128_si512(block);
}

template <class V>
[[gnu::always_inline]] inline __m128i block_at(const V& blocks, int index) {
  return load128(reinterpret_cast<const uint8_t*>(&blocks) + index * kBlockBytes);
}

// In each block, adds the carry-less product of one half of a and one of b, which `halves` chooses as for PCLMULQDQ.
template <int halves>
[[gnu::target("avx2,pclmul")]] inline void add_carryless_product(Bits<16>& sum, const Bits<16>& a, const Bits<16>& b) {
  sum ^= _mm_clmulepi64_si128(a, b, halves);
}
template <int halves>
[[gnu::target("avx2,vpclmulqdq")]] inline void add_carryless_product(Bits<32>& sum, const Bits<32>& a,
                                                                     const Bits<32>& b) {
  sum ^= _mm256_clmulepi64_epi128(a, b, halves);
}
template <int halves>
[[gnu::target("avx512f,vpclmulqdq")]] inline void add_carryless_product(Bits<64>& sum, const Bits<64>& a,
                                                                        const Bits<64>& b) {
  sum ^= _mm512_clmulepi64_epi128(a, b, halves);
}

}  // namespace ijen::leaves
