// GHASH, the authenticator of AES-GCM.
//
// With its bytes reversed and its key multiplied by x, GHASH is POLYVAL, whose bits are in the order that carry-less
// multiplication has them. There a product is a * b / x^128, modulo x^128 + x^127 + x^126 + x^121 + 1.
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/wide_vectors.h"

namespace ijen::leaves {
namespace {

constexpr uint64_t kPolyvalTop = 0xc200'0000'0000'0000;  // The terms from x^121 to x^127.

constexpr int kGhashBlock = 16, kGhashBatch = 8, kWidestGhashBatch = 16;

// Divides by x^64, after adding the multiple of the modulus that clears the low half.
[[gnu::target("avx2,pclmul")]] __m128i shift_out(__m128i value) {
  return _mm_shuffle_epi32(value, 0x4e) ^ _mm_clmulepi64_si128(value, _mm_set_epi64x(0, kPolyvalTop), 0x00);
}

// A sum of products, which need only one reduction between them. Each block of a vector is a term.
template <int size>
class ProductSum {
 public:
  [[gnu::always_inline]] void add(const Bits<size>& a, const Bits<size>& b) {
    add_carryless_product<0x00>(low_, a, b);
    add_carryless_product<0x01>(middle_, a, b);
    add_carryless_product<0x10>(middle_, a, b);
    add_carryless_product<0x11>(high_, a, b);
  }

  [[gnu::always_inline]] __m128i reduced() const {
    return total(high_) ^ shift_out(total(middle_) ^ shift_out(total(low_)));
  }

 private:
  [[gnu::always_inline]] static __m128i total(const Bits<size>& terms) {
    __m128i sum = {};
#pragma GCC unroll 4
    for (int i = 0; i < size / kGhashBlock; ++i) sum ^= block_at(terms, i);
    return sum;
  }

  Bits<size> low_ = {}, middle_ = {}, high_ = {};
};

[[gnu::target("avx2,pclmul")]] __m128i field_product(__m128i a, __m128i b) {
  ProductSum<kGhashBlock> sum;
  sum.add(a, b);
  return sum.reduced();
}

// Without a branch, since the key is secret.
__m128i times_x(uint64_t high, uint64_t low) {
  const uint64_t carry = high >> 63;
  return _mm_set_epi64x((high << 1 | low >> 63) ^ (kPolyvalTop & -carry), low << 1 | carry);
}

// Hashes all whole batches of `batch` blocks, and moves past them.
template <int size, int batch>
[[gnu::always_inline]] inline __m128i hash_batches(__m128i hash, __m128i key, std::span<const uint8_t>& text) {
  constexpr int kBatchSize = batch * kGhashBlock;
  // Block i of a batch is multiplied by the key to the power batch - i.
  Bits<kGhashBlock> factors[batch];
  factors[batch - 1] = key;
#pragma GCC unroll 16
  for (int power = 2; power <= batch; ++power)
    factors[batch - power] = field_product(factors[batch - power / 2], factors[batch - (power + 1) / 2]);

  const uint8_t* start = text.data();
  for (size_t left = text.size() / kBatchSize; left > 0; --left, start += kBatchSize) {
    ProductSum<size> sum;
    // The first block comes last, as only it waits for the batch before.
#pragma GCC unroll 8
    for (int at = kBatchSize - size; at >= 0; at -= size) {
      Bits<size> blocks, powers;
      load(blocks, start + at);
      load(powers, factors + at / kGhashBlock);
      reverse_bytes_of_blocks(blocks);
      if (at == 0) add_to_first_block(blocks, hash);
      sum.add(blocks, powers);
    }
    hash = sum.reduced();
  }
  text = text.last(text.size() % kBatchSize);
  return hash;
}

[[gnu::target("avx2,pclmul,vpclmulqdq")]] __m128i hash_32_wide(__m128i hash, __m128i key,
                                                               std::span<const uint8_t>& text) {
  return hash_batches<32, kGhashBatch>(hash, key, text);
}

[[gnu::target("avx512bw,pclmul,vpclmulqdq")]] __m128i hash_64_wide(__m128i hash, __m128i key,
                                                                   std::span<const uint8_t>& text) {
  return hash_batches<64, kWidestGhashBatch>(hash, key, text);
}

// The state and the key are each two longs, the high one first.
[[gnu::target("avx2,pclmul")]] void authenticate(std::span<const uint8_t> text, Ref<LongArray> state,
                                                 Ref<LongArray> key_halves) {
  constexpr size_t kLeastForWidest = 4 * kWidestGhashBatch * kGhashBlock;  // The powers of the key must pay.
  __m128i hash = _mm_set_epi64x(state->data()[0], state->data()[1]);
  const __m128i key = times_x(key_halves->data()[0], key_halves->data()[1]);
  const bool is_wide = processor_has(Feature::WideCarrylessMultiply);
  if (text.size() >= kLeastForWidest && is_wide && processor_has(Feature::Avx512)) hash = hash_64_wide(hash, key, text);
  if (text.size() >= kGhashBatch * kGhashBlock)
    hash = is_wide ? hash_32_wide(hash, key, text) : hash_batches<kGhashBlock, kGhashBatch>(hash, key, text);
  for (size_t at = 0; at < text.size(); at += kGhashBlock)
    hash = field_product(hash ^ reverse_bytes(load128(&text[at])), key);
  store128(state->data(), _mm_shuffle_epi32(hash, 0x4e));
}

Value authenticate_any(Ref<ByteArray> data, int32_t start, int32_t blocks, Ref<LongArray> state, Ref<LongArray> key) {
  if (!holds(data, start, int64_t{blocks} * kGhashBlock) || !holds(state, 0, 2) || !holds(key, 0, 2)) return kDeclined;
  auto add = [&](int32_t first, int32_t count) {
    authenticate(data->elements().subspan(start + first * kGhashBlock, count * kGhashBlock), state, key);
    return true;
  };
  in_pieces({blocks, kPieceLength / kGhashBlock}, add, data, state, key);
  return {};
}

}  // namespace

Leaf ghash_leaf() { return with(Feature::CarrylessMultiply, {authenticate_any, kMayDecline | kMayPause}); }

}  // namespace ijen::leaves
