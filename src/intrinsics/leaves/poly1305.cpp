// The blocks of Poly1305 (RFC 8439): sum = (sum + block + 2^128) * key, modulo 2^130 - 5.
//
// The JDK keeps each number as five signed limbs of 26 bits, and this works on limbs of 64. Nettle has no public way to
// go on from a given sum. No branch depends on the key or the sum, since they are secret.
#include "intrinsics/leaves/poly1305.h"

#include <algorithm>
#include <array>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"

namespace ijen::leaves {
namespace {

constexpr int kPolyLimbs = 5, kPolyLimbBits = 26;
constexpr int64_t kPolyLimbMask = (1 << kPolyLimbBits) - 1;
constexpr int kTopLimbBitsBelow128 = 128 - (kPolyLimbs - 1) * kPolyLimbBits;

Bits128 low_bits_of(const int64_t* limbs) {
  Bits128 number = 0;
  for (int i = 0; i < kPolyLimbs; ++i) number += static_cast<Bits128>(limbs[i]) << i * kPolyLimbBits;
  return number;
}

PolySum read_sum(const int64_t* signed_limbs) {
  std::array<int64_t, kPolyLimbs> limbs;
  std::copy_n(signed_limbs, kPolyLimbs, limbs.begin());
  // 2^130 is worth 5, so these move value between the ends. The top limb stays above 2^26, and so the sum is positive.
  limbs.front() += 5 * ((limbs.back() >> kPolyLimbBits) - 1);
  limbs.back() = (limbs.back() & kPolyLimbMask) + (1 << kPolyLimbBits);
  for (int i = 0; i + 1 < kPolyLimbs; ++i) {
    limbs[i + 1] += limbs[i] >> kPolyLimbBits;
    limbs[i] &= kPolyLimbMask;
  }
  return {low_bits_of(limbs.data()), static_cast<uint64_t>(limbs.back() >> kTopLimbBitsBelow128)};
}

void write_sum(PolySum sum, int64_t* limbs) {
  for (int i = 0; i < kPolyLimbs; ++i) limbs[i] = static_cast<int64_t>(sum.low >> i * kPolyLimbBits) & kPolyLimbMask;
  limbs[kPolyLimbs - 1] += static_cast<int64_t>(sum.top << kTopLimbBitsBelow128);
}

// The key is clamped: each half is below 2^60, and the upper one is a multiple of 4.
PolySum add_blocks(PolySum sum, Bits128 key, const uint8_t* at, int32_t count) {
  const uint64_t key0 = key, key1 = key >> 64;
  // Its products land at 2^128, which is worth 5/4.
  const uint64_t wrapped_key1 = key1 + key1 / 4;
  for (; count > 0; --count, at += kPolyBlock) {
    const bool carries = __builtin_add_overflow(sum.low, load_unaligned<Bits128>(at), &sum.low);
    const uint64_t sum0 = sum.low, sum1 = sum.low >> 64, sum2 = sum.top + 1 + carries;
    const Bits128 product0 = Bits128{sum0} * key0 + Bits128{sum1} * wrapped_key1;
    const Bits128 product1 = Bits128{sum0} * key1 + Bits128{sum1} * key0 + sum2 * wrapped_key1 + (product0 >> 64);
    const uint64_t product2 = sum2 * key0 + static_cast<uint64_t>(product1 >> 64);
    const Bits128 low = product1 << 64 | static_cast<uint64_t>(product0);
    const bool wraps = __builtin_add_overflow(low, Bits128{product2 / 4 * 5}, &sum.low);
    sum.top = product2 % 4 + wraps;
  }
  return sum;
}

Value process_blocks(Ref<> /*authenticator*/, Ref<ByteArray> input, int32_t start, int32_t size,
                     Ref<LongArray> sum_limbs, Ref<LongArray> key_limbs) {
  if (!holds(input, start, size) || !holds(sum_limbs, 0, kPolyLimbs) || !holds(key_limbs, 0, kPolyLimbs))
    return kDeclined;
  if (size < kPolyBlock) return {};
  const Bits128 key = low_bits_of(key_limbs->data());
  PolySum sum = read_sum(sum_limbs->data());
  auto add = [&](int32_t first, int32_t count) {
    const uint8_t* at = input->data() + start + first * kPolyBlock;
    const int32_t done = add_poly_blocks_widely(sum, key, at, count);
    sum = add_blocks(sum, key, at + done * kPolyBlock, count - done);
    return true;
  };
  in_pieces({size / kPolyBlock, kPieceLength / kPolyBlock}, add, input, sum_limbs);
  write_sum(sum, sum_limbs->data());
  return {};
}

}  // namespace

Leaf poly1305_leaf() { return {process_blocks, kMayDecline | kMayPause}; }

}  // namespace ijen::leaves
