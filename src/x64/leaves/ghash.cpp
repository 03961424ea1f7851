// GHASH, the authenticator of AES-GCM.
//
// With its bytes reversed and its key multiplied by x, GHASH is POLYVAL, whose bits are in the order that carry-less
// multiplication has them. There a product is a * b / x^128, modulo x^128 + x^127 + x^126 + x^121 + 1.
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

constexpr uint64_t kPolyvalTop = 0xc200'0000'0000'0000;  // The terms from x^121 to x^127.

constexpr int kGhashBlock = 16, kGhashBatch = 8;

// A sum of products, which need only one reduction between them.
class ProductSum {
 public:
  ProductSum() = default;
  ProductSum(__m128i low, __m128i middle, __m128i high) : low_(low), middle_(middle), high_(high) {}

  [[gnu::target("avx2,pclmul")]] void add(__m128i a, __m128i b) {
    low_ ^= _mm_clmulepi64_si128(a, b, 0x00);
    middle_ ^= _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10);
    high_ ^= _mm_clmulepi64_si128(a, b, 0x11);
  }

  [[gnu::target("avx2,pclmul")]] __m128i reduced() const { return high_ ^ shift_out(middle_ ^ shift_out(low_)); }

 private:
  // Divides by x^64, after adding the multiple of the modulus that clears the low half.
  [[gnu::target("avx2,pclmul")]] static __m128i shift_out(__m128i value) {
    return _mm_shuffle_epi32(value, 0x4e) ^ _mm_clmulepi64_si128(value, _mm_set_epi64x(0, kPolyvalTop), 0x00);
  }

  __m128i low_ = {}, middle_ = {}, high_ = {};
};

[[gnu::target("avx2,pclmul")]] __m128i field_product(__m128i a, __m128i b) {
  ProductSum sum;
  sum.add(a, b);
  return sum.reduced();
}

// Without a branch, since the key is secret.
__m128i times_x(uint64_t high, uint64_t low) {
  const uint64_t carry = high >> 63;
  return _mm_set_epi64x((high << 1 | low >> 63) ^ (kPolyvalTop & -carry), low << 1 | carry);
}

// `powers` are those of the key, from the first.
[[gnu::target("avx2,pclmul")]] __m128i hash_batches(__m128i hash, const __m128i* powers, const uint8_t* at,
                                                    int32_t batches) {
  for (; batches > 0; --batches, at += kGhashBatch * kGhashBlock) {
    ProductSum sum;
    // The first block comes last, as only it waits for the batch before.
    for (int i = kGhashBatch - 1; i > 0; --i)
      sum.add(reverse_bytes(load128(at + i * kGhashBlock)), powers[kGhashBatch - 1 - i]);
    sum.add(hash ^ reverse_bytes(load128(at)), powers[kGhashBatch - 1]);
    hash = sum.reduced();
  }
  return hash;
}

[[gnu::target("avx2")]] __m128i sum_of_halves(__m256i pair) {
  return _mm256_castsi256_si128(pair) ^ _mm256_extracti128_si256(pair, 1);
}

// The same, with two blocks in each vector.
[[gnu::target("avx2,pclmul,vpclmulqdq")]] __m128i hash_batches_in_pairs(__m128i hash, const __m128i* powers,
                                                                        const uint8_t* at, int32_t batches) {
  for (; batches > 0; --batches, at += kGhashBatch * kGhashBlock) {
    __m256i low = {}, middle = {}, high = {};
#pragma GCC unroll 4
    for (int i = kGhashBatch - 2; i >= 0; i -= 2) {
      const __m256i factors = _mm256_set_m128i(powers[kGhashBatch - 2 - i], powers[kGhashBatch - 1 - i]);
      __m256i pair = reverse_bytes_of_halves(load256(at + i * kGhashBlock));
      if (i == 0) pair ^= _mm256_zextsi128_si256(hash);
      low ^= _mm256_clmulepi64_epi128(pair, factors, 0x00);
      middle ^= _mm256_clmulepi64_epi128(pair, factors, 0x01) ^ _mm256_clmulepi64_epi128(pair, factors, 0x10);
      high ^= _mm256_clmulepi64_epi128(pair, factors, 0x11);
    }
    hash = ProductSum(sum_of_halves(low), sum_of_halves(middle), sum_of_halves(high)).reduced();
  }
  return hash;
}

// The state and the key are each two longs, the high one first.
[[gnu::target("avx2,pclmul")]] void authenticate(const uint8_t* at, int32_t blocks, Ref<LongArray> state,
                                                 Ref<LongArray> key) {
  __m128i hash = _mm_set_epi64x(state->data()[0], state->data()[1]);
  __m128i powers[kGhashBatch];  // From the first.
  powers[0] = times_x(key->data()[0], key->data()[1]);
  if (blocks >= kGhashBatch) {
    for (int i = 1; i < kGhashBatch; ++i) powers[i] = field_product(powers[i / 2], powers[(i - 1) / 2]);
    const auto hash_all = processor_has(Feature::WideCarrylessMultiply) ? hash_batches_in_pairs : hash_batches;
    const int32_t batches = blocks / kGhashBatch;
    hash = hash_all(hash, powers, at, batches);
    at += batches * kGhashBatch * kGhashBlock;
    blocks %= kGhashBatch;
  }
  for (; blocks > 0; --blocks, at += kGhashBlock) hash = field_product(hash ^ reverse_bytes(load128(at)), powers[0]);
  store128(state->data(), _mm_shuffle_epi32(hash, 0x4e));
}

Value authenticate_any(Ref<ByteArray> data, int32_t start, int32_t blocks, Ref<LongArray> state, Ref<LongArray> key) {
  if (!holds(data, start, int64_t{blocks} * kGhashBlock) || !holds(state, 0, 2) || !holds(key, 0, 2)) return kDeclined;
  auto add = [&](int32_t first, int32_t count) {
    authenticate(data->data() + start + first * kGhashBlock, count, state, key);
    return true;
  };
  in_pieces({blocks, kPieceLength / kGhashBlock}, add, data, state, key);
  return {};
}

}  // namespace

Leaf ghash_leaf() { return with(Feature::CarrylessMultiply, {authenticate_any, kMayDecline | kMayPause}); }

}  // namespace ijen::leaves
