// The key stream of ChaCha20 (RFC 8439), eight blocks at a time. Vector i holds word i of each of the eight.
//
// Nettle's static library makes one block at a time, and is no quicker than the JDK's own code.
#include "intrinsics/leaves/arguments.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

using ChaChaWords = Vector<uint32_t, 32>;
constexpr int kChaChaWords = 16, kChaChaBlock = 64, kChaChaBatch = 8;

template <int count>
[[gnu::target("avx2"), gnu::always_inline]] inline ChaChaWords rotated(ChaChaWords words) {
  if constexpr (count % 8 == 0) {
    // Moving whole bytes takes one instruction in place of three.
    constexpr uint32_t kOrder = std::rotl(0x0302'0100U, count);
    const ChaChaWords order = kOrder + ChaChaWords{0, 1, 2, 3, 0, 1, 2, 3} * 0x0404'0404;
    return reinterpret_cast<ChaChaWords>(
        _mm256_shuffle_epi8(reinterpret_cast<__m256i>(words), reinterpret_cast<__m256i>(order)));
  } else {
    return words << count | words >> (32 - count);
  }
}

[[gnu::target("avx2"), gnu::always_inline]] inline void quarter_round(ChaChaWords& a, ChaChaWords& b, ChaChaWords& c,
                                                                      ChaChaWords& d) {
  a += b;
  d = rotated<16>(d ^ a);
  c += d;
  b = rotated<12>(b ^ c);
  a += b;
  d = rotated<8>(d ^ a);
  c += d;
  b = rotated<7>(b ^ c);
}

// Writes four neighbouring words of each block. `target` is their place in the first block.
[[gnu::target("avx2"), gnu::always_inline]] inline void store_four_words(uint8_t* target, const ChaChaWords* words) {
  const auto* rows = reinterpret_cast<const __m256i*>(words);
  const __m256i low01 = _mm256_unpacklo_epi32(rows[0], rows[1]), high01 = _mm256_unpackhi_epi32(rows[0], rows[1]);
  const __m256i low23 = _mm256_unpacklo_epi32(rows[2], rows[3]), high23 = _mm256_unpackhi_epi32(rows[2], rows[3]);
  const __m256i of_blocks[] = {_mm256_unpacklo_epi64(low01, low23), _mm256_unpackhi_epi64(low01, low23),
                               _mm256_unpacklo_epi64(high01, high23), _mm256_unpackhi_epi64(high01, high23)};
#pragma GCC unroll 4
  for (int block = 0; block < 4; ++block) {
    store128(target + block * kChaChaBlock, _mm256_castsi256_si128(of_blocks[block]));
    store128(target + (block + 4) * kChaChaBlock, _mm256_extracti128_si256(of_blocks[block], 1));
  }
}

// Gives how many bytes it has made. The Java code makes one block, but its callers take any number, and leave out those
// for which the counter has run out.
[[gnu::target("avx2")]] Value make_key_stream(Ref<IntArray> state, Ref<ByteArray> stream) {
  constexpr int kCounterWord = 12, kDoubleRounds = 10;
  if (!holds(state, 0, kChaChaWords) || !holds(stream, 0, kChaChaBatch * kChaChaBlock)) return kDeclined;
  ChaChaWords initial[kChaChaWords], x[kChaChaWords];
#pragma GCC unroll 16
  for (int i = 0; i < kChaChaWords; ++i) initial[i] = ChaChaWords{} + static_cast<uint32_t>(state->data()[i]);
  initial[kCounterWord] += ChaChaWords{0, 1, 2, 3, 4, 5, 6, 7};
#pragma GCC unroll 16
  for (int i = 0; i < kChaChaWords; ++i) x[i] = initial[i];
  for (int round = 0; round < kDoubleRounds; ++round) {
    // The state is a square of four by four. First its columns are mixed, and then its diagonals.
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
  }
#pragma GCC unroll 16
  for (int i = 0; i < kChaChaWords; ++i) x[i] += initial[i];
#pragma GCC unroll 4
  for (int i = 0; i < kChaChaWords; i += 4) store_four_words(stream->data() + i * sizeof(uint32_t), x + i);
  return kChaChaBatch * kChaChaBlock;
}

}  // namespace

Leaf chacha20_leaf() { return with(Feature::Avx2, {make_key_stream, kMayDecline}); }

}  // namespace ijen::leaves
