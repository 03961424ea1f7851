// The key stream of ChaCha20 (RFC 8439), many blocks at a time. Vector i holds word i of each of them.
//
// Nettle's static library makes one block at a time, and is no quicker than the JDK's own code.
#include <array>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/wide_vectors.h"

namespace ijen::leaves {
namespace {

constexpr int kChaChaWords = 16, kChaChaBlock = 64;

template <int count>
constexpr size_t byte_of_rotated_word(size_t lane, size_t /*count*/) {
  return lane / 4 * 4 + (lane + 4 - count / 8) % 4;
}

template <int count>
[[gnu::target("avx2")]] inline void rotate_words(Vector<uint32_t, 32>& words) {
  if constexpr (count % 8 == 0) {
    shuffle<uint8_t, byte_of_rotated_word<count>>(words, words, words);  // One instruction in place of three.
  } else {
    words = words << count | words >> (32 - count);
  }
}

template <int count>
[[gnu::target("avx512f")]] inline void rotate_words(Vector<uint32_t, 64>& words) {
  words = reinterpret_cast<Vector<uint32_t, 64>>(
      _mm512_maskz_rol_epi32(UINT16_MAX, reinterpret_cast<__m512i>(words), count));
}

template <int count, class Words>
[[gnu::always_inline]] inline void add_and_mix(Words& sum, const Words& added, Words& mixed) {
  sum += added;
  mixed ^= sum;
  rotate_words<count>(mixed);
}

template <class Words>
[[gnu::always_inline]] inline void quarter_round(Words& a, Words& b, Words& c, Words& d) {
  add_and_mix<16>(a, b, d);
  add_and_mix<12>(c, d, b);
  add_and_mix<8>(a, b, d);
  add_and_mix<7>(c, d, b);
}

// Within each 16 bytes, which have `lanes` lanes, takes one half of the lanes from each of two vectors in turn.
template <size_t lanes, size_t half>
constexpr size_t interleaved(size_t lane, size_t count) {
  return lane / lanes * lanes + half * lanes / 2 + lane % lanes / 2 + lane % 2 * count;
}

// Writes four neighbouring words of each block. `target` is their place in the first block.
template <class Words>
[[gnu::always_inline]] inline void store_four_words(uint8_t* target, const Words* rows) {
  Words low[2], high[2], of_blocks[4];
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i) {
    shuffle<uint32_t, interleaved<4, 0>>(low[i], rows[2 * i], rows[2 * i + 1]);
    shuffle<uint32_t, interleaved<4, 1>>(high[i], rows[2 * i], rows[2 * i + 1]);
  }
  shuffle<uint64_t, interleaved<2, 0>>(of_blocks[0], low[0], low[1]);
  shuffle<uint64_t, interleaved<2, 1>>(of_blocks[1], low[0], low[1]);
  shuffle<uint64_t, interleaved<2, 0>>(of_blocks[2], high[0], high[1]);
  shuffle<uint64_t, interleaved<2, 1>>(of_blocks[3], high[0], high[1]);
#pragma GCC unroll 16
  for (size_t block = 0; block < sizeof(Words) / sizeof(uint32_t); ++block)
    store128(target + block * kChaChaBlock, block_at(of_blocks[block % 4], block / 4));
}

// Gives how many bytes it has made. The Java code makes one block, but its callers take any number, and leave out those
// for which the counter has run out.
template <int size>
[[gnu::always_inline]] inline Value make_key_stream(Ref<IntArray> state, Ref<ByteArray> stream) {
  using Words = Vector<uint32_t, size>;
  constexpr int kCounterWord = 12, kDoubleRounds = 10, kStreamSize = size / sizeof(uint32_t) * kChaChaBlock;
  static constexpr std::array<uint32_t, 16> kBlockNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  if (!holds(state, 0, kChaChaWords) || !holds(stream, 0, kStreamSize)) return kDeclined;
  Words initial[kChaChaWords], x[kChaChaWords];
#pragma GCC unroll 16
  for (int i = 0; i < kChaChaWords; ++i) {
    Bits<size> word;
    repeat_block(word, _mm_set1_epi32(state->data()[i]));
    x[i] = Words{};
    if (i == kCounterWord) load(x[i], kBlockNumbers.data());
    x[i] += reinterpret_cast<Words>(word);
    initial[i] = x[i];
  }
  for (int round = 0; round < kDoubleRounds; ++round) {
    // The state is a square of four by four. First its columns are mixed, and then its diagonals.
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
  }
#pragma GCC unroll 16
  for (int i = 0; i < kChaChaWords; ++i) x[i] += initial[i];
  uint8_t* target = stream->data();
#pragma GCC unroll 4
  for (int i = 0; i < kChaChaWords; i += 4) store_four_words(target + i * sizeof(uint32_t), x + i);
  return kStreamSize;
}

[[gnu::target("avx2")]] Value make_8_blocks(Ref<IntArray> state, Ref<ByteArray> stream) {
  return make_key_stream<32>(state, stream);
}
[[gnu::target("avx512f")]] Value make_16_blocks(Ref<IntArray> state, Ref<ByteArray> stream) {
  return make_key_stream<64>(state, stream);
}

[[gnu::target("avx2")]] Value apply_key_stream(Ref<ByteArray> stream, int32_t stream_start, Ref<ByteArray> in,
                                               int32_t in_start, Ref<ByteArray> out, int32_t out_start, int32_t size) {
  if (!holds(stream, stream_start, size) || !holds(in, in_start, size) || !holds(out, out_start, size))
    return kDeclined;
  const uint8_t* key = stream->data() + stream_start;
  const uint8_t* source = in->data() + in_start;
  uint8_t* target = out->data() + out_start;
  if (is_long(size) || stream == out || output_overtakes(source, target, size)) return kDeclined;
  int32_t at = 0;
  for (; size - at >= 32; at += 32) store256(target + at, load256(key + at) ^ load256(source + at));
  for (; at < size; ++at) target[at] = key[at] ^ source[at];
  return {};
}

}  // namespace

Leaf chacha20_leaf() {
  return with(Feature::Avx2, {processor_has(Feature::Avx512) ? make_16_blocks : make_8_blocks, kMayDecline});
}
Leaf key_stream_leaf() { return with(Feature::Avx2, {apply_key_stream, kMayDecline}); }

}  // namespace ijen::leaves
