// SHA-1 (FIPS 180-4, 6.1).
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/compression.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

[[gnu::target("avx2,bmi,bmi2")]] void sha1_block(uint32_t* state, const uint8_t* block) {
  constexpr uint32_t kConstants[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  uint32_t schedule[16];
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
#pragma GCC unroll 80
  for (int step = 0; step < 80; ++step) {
    uint32_t& word = schedule[step % 16];
    word =
        step < 16
            ? load_big32(block + 4 * step)
            : std::rotl(word ^ schedule[(step + 2) % 16] ^ schedule[(step + 8) % 16] ^ schedule[(step + 13) % 16], 1);
    const int stage = step / 20;
    uint32_t mixed = b ^ c ^ d;
    if (stage == 0) mixed = ((c ^ d) & b) ^ d;        // Each bit of b chooses between c and d.
    if (stage == 2) mixed = (b & c) + ((b ^ c) & d);  // The majority of the three.
    const uint32_t next = e + word + kConstants[stage] + mixed + std::rotl(a, 5);
    e = d;
    d = c;
    c = std::rotl(b, 30);
    b = a;
    a = next;
  }
  state[0] += a;
  state[1] += b;
  state[2] += c;
  state[3] += d;
  state[4] += e;
}

// The stage is an immediate of the instruction.
[[gnu::target("avx2,sha"), gnu::always_inline]] inline __m128i four_sha1_steps(__m128i abcd, __m128i inputs,
                                                                               int stage) {
  switch (stage) {
    case 0: return _mm_sha1rnds4_epu32(abcd, inputs, 0);
    case 1: return _mm_sha1rnds4_epu32(abcd, inputs, 1);
    case 2: return _mm_sha1rnds4_epu32(abcd, inputs, 2);
    default: return _mm_sha1rnds4_epu32(abcd, inputs, 3);
  }
}

// The instructions have the first of four words in the highest lane.
[[gnu::target("avx2,sha")]] void sha1_in_hardware(uint32_t* state, const uint8_t* blocks, size_t count) {
  __m128i abcd = _mm_shuffle_epi32(load128(state), 0x1b);
  __m128i e = _mm_set_epi32(state[4], 0, 0, 0);
  for (; count > 0; --count, blocks += 64) {
    const __m128i old_abcd = abcd;
    __m128i before = abcd;  // Four steps ago; its A has since become E.
    __m128i schedule[4];
#pragma GCC unroll 20
    for (int i = 0; i < 20; ++i) {
      __m128i& words = schedule[i % 4];
      words = i < 4 ? reverse_bytes(load128(blocks + 16 * i))
                    : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(words, schedule[(i + 1) % 4]) ^ schedule[(i + 2) % 4],
                                         schedule[(i + 3) % 4]);
      const __m128i inputs = i == 0 ? _mm_add_epi32(e, words) : _mm_sha1nexte_epu32(before, words);
      before = abcd;
      abcd = four_sha1_steps(abcd, inputs, i / 5);
    }
    e = _mm_sha1nexte_epu32(before, e);
    abcd = _mm_add_epi32(abcd, old_abcd);
  }
  store128(state, _mm_shuffle_epi32(abcd, 0x1b));
  state[4] = _mm_extract_epi32(e, 3);
}

}  // namespace

void compress_sha1(uint32_t* state, const uint8_t* blocks, size_t count) {
  if (processor_has(Feature::Sha)) return sha1_in_hardware(state, blocks, count);
  for (; count > 0; --count, blocks += 64) sha1_block(state, blocks);
}

}  // namespace ijen::leaves
