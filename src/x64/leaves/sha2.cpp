// SHA-256 and SHA-512 (FIPS 180-4, 6.2 and 6.4), which differ in the width of a word and in their constants.
#include <array>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/compression.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

// The first 64 bits of the fractions of the cube roots of the first primes.
constexpr uint64_t kCubeRoots[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc, 0x3956c25bf348b538,
    0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118, 0xd807aa98a3030242, 0x12835b0145706fbe,
    0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2, 0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235,
    0xc19bf174cf692694, 0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5, 0x983e5152ee66dfab,
    0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4, 0xc6e00bf33da88fc2, 0xd5a79147930aa725,
    0x06ca6351e003826f, 0x142929670a0e6e70, 0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed,
    0x53380d139d95b3df, 0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30, 0xd192e819d6ef5218,
    0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8, 0x19a4c116b8d2d0c8, 0x1e376c085141ab53,
    0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8, 0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373,
    0x682e6ff3d6b2b8a3, 0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b, 0xca273eceea26619c,
    0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178, 0x06f067aa72176fba, 0x0a637dc5a2c898a6,
    0x113f9804bef90dae, 0x1b710b35131c471b, 0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc,
    0x431d67c49c100d4c, 0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};

template <class Word, size_t count>
constexpr std::array<Word, count> cube_roots() {
  std::array<Word, count> roots{};
  for (size_t i = 0; i < count; ++i) roots[i] = kCubeRoots[i] >> (64 - 8 * sizeof(Word));
  return roots;
}

// The distances of three rotations, or for a small sigma of two rotations and a shift.
using Sigma = std::array<int, 3>;

struct Sha256 {
  using Word = uint32_t;
  static constexpr auto kConstants = cube_roots<Word, 64>();
  static constexpr Sigma kBig0{2, 13, 22}, kBig1{6, 11, 25}, kSmall0{7, 18, 3}, kSmall1{17, 19, 10};
};

struct Sha512 {
  using Word = uint64_t;
  static constexpr auto kConstants = cube_roots<Word, 80>();
  static constexpr Sigma kBig0{28, 34, 39}, kBig1{14, 18, 41}, kSmall0{1, 8, 7}, kSmall1{19, 61, 6};
};

// The rounds are scalar. The message schedule is made four words at a time, in vector units that would else be idle.
template <class Kind>
class Sha2 {
  using Word = typename Kind::Word;
  static constexpr int kBits = 8 * sizeof(Word), kFourSize = 4 * sizeof(Word), kRounds = Kind::kConstants.size();
  using Four = Vector<Word, kFourSize>;

 public:
  [[gnu::target("avx2,bmi,bmi2")]] static void compress(Word* state, const uint8_t* block) {
    Four schedule[4];
    Word v[8];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) schedule[i] = load_big_endian(block + i * kFourSize);
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) v[i] = state[i];
    for (int done = 0; done < kRounds; done += 16) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        Four inputs = schedule[i] + load_vector<Word, kFourSize>(&Kind::kConstants[done + 4 * i]);
        // In memory, a lane is the operand of an addition. Taking it from a register costs two more operations.
        asm("" : "+m"(inputs));
        if (done < kRounds - 16) {
          schedule[i] = next_words(schedule[i], schedule[(i + 1) % 4], schedule[(i + 2) % 4], schedule[(i + 3) % 4]);
        }
#pragma GCC unroll 4
        for (int lane = 0; lane < 4; ++lane) round(v, 4 * i + lane, inputs[lane]);
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) state[i] += v[i];
  }

 private:
  [[gnu::target("avx2")]] static Four load_big_endian(const uint8_t* at) {
    if constexpr (kBits == 32) {
      return reinterpret_cast<Four>(reverse_bytes_of_ints(load128(at)));
    } else {
      const __m128i order = _mm_set_epi8(8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7);
      return reinterpret_cast<Four>(_mm256_shuffle_epi8(load256(at), _mm256_broadcastsi128_si256(order)));
    }
  }

  [[gnu::target("avx2"), gnu::always_inline]] static Four small_sigma(Four x, Sigma by) {
    return x >> by[0] ^ x << (kBits - by[0]) ^ x >> by[1] ^ x << (kBits - by[1]) ^ x >> by[2];
  }
  [[gnu::always_inline]] static Word big_sigma(Word x, Sigma by) {
    return std::rotr(x, by[0]) ^ std::rotr(x, by[1]) ^ std::rotr(x, by[2]);
  }

  // From the sixteen before, oldest first. The last two depend on the first two.
  [[gnu::target("avx2"), gnu::always_inline]] static Four next_words(Four a, Four b, Four c, Four d) {
    Four next = a + small_sigma(__builtin_shufflevector(a, b, 1, 2, 3, 4), Kind::kSmall0) +
                __builtin_shufflevector(c, d, 1, 2, 3, 4);
    next += __builtin_shufflevector(small_sigma(d, Kind::kSmall1), Four{}, 2, 3, 4, 5);
    return next + __builtin_shufflevector(Four{}, small_sigma(next, Kind::kSmall1), 2, 3, 4, 5);
  }

  // The names move along the variables, rather than the values.
  [[gnu::always_inline]] static void round(Word (&v)[8], int number, Word input) {
    const int first = 8 - number % 8;
    const Word a = v[first % 8], b = v[(first + 1) % 8], c = v[(first + 2) % 8];
    const Word e = v[(first + 4) % 8], f = v[(first + 5) % 8], g = v[(first + 6) % 8];
    Word& d = v[(first + 3) % 8];
    Word& h = v[(first + 7) % 8];
    h += input + (((f ^ g) & e) ^ g) + big_sigma(e, Kind::kBig1);
    d += h;
    h += (((a ^ b) & (b ^ c)) ^ b) + big_sigma(a, Kind::kBig0);
  }
};

[[gnu::target("avx2,sha")]] void sha256_in_hardware(uint32_t* state, const uint8_t* blocks, size_t count) {
  __m128i abef = _mm_set_epi32(state[0], state[1], state[4], state[5]);
  __m128i cdgh = _mm_set_epi32(state[2], state[3], state[6], state[7]);
  for (; count > 0; --count, blocks += 64) {
    const __m128i old_abef = abef, old_cdgh = cdgh;
    __m128i schedule[4];
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) {
      __m128i& words = schedule[i % 4];
      if (i < 4) {
        words = reverse_bytes_of_ints(load128(blocks + 16 * i));
      } else {
        const __m128i newest = schedule[(i + 3) % 4], seventh_back = _mm_alignr_epi8(newest, schedule[(i + 2) % 4], 4);
        words = _mm_sha256msg1_epu32(words, schedule[(i + 1) % 4]);
        words = _mm_sha256msg2_epu32(_mm_add_epi32(words, seventh_back), newest);
      }
      const __m128i inputs = _mm_add_epi32(words, load128(&Sha256::kConstants[4 * i]));
      // Two rounds make the old ABEF the new CDGH, so the variables change roles and change back.
      cdgh = _mm_sha256rnds2_epu32(cdgh, abef, inputs);
      abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(inputs, inputs));
    }
    abef = _mm_add_epi32(abef, old_abef);
    cdgh = _mm_add_epi32(cdgh, old_cdgh);
  }
  store128(state, _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh, abef), 0x1b));
  store128(state + 4, _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh, abef), 0x1b));
}

}  // namespace

void compress_sha256(uint32_t* state, const uint8_t* blocks, size_t count) {
  if (processor_has(Feature::Sha)) return sha256_in_hardware(state, blocks, count);
  for (; count > 0; --count, blocks += 64) Sha2<Sha256>::compress(state, blocks);
}

void compress_sha512(uint64_t* state, const uint8_t* blocks, size_t count) {
  for (; count > 0; --count, blocks += 128) Sha2<Sha512>::compress(state, blocks);
}

}  // namespace ijen::leaves
