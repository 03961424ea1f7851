// The product of two numbers in the field of the curve P-256, in Montgomery's way: a * b / 2^260, modulo the prime.
//
// The JDK keeps each as five limbs of 52 bits, with the lowest first. No branch depends on their values.
#include <array>

#include "intrinsics/leaves/arguments.h"

namespace ijen::leaves {
namespace {

constexpr int kP256Limbs = 5, kP256LimbBits = 52;
constexpr uint64_t kP256LimbMask = (uint64_t{1} << kP256LimbBits) - 1;
using P256Number = std::array<uint64_t, kP256Limbs>;

// 2^256 - 2^224 + 2^192 + 2^96 - 1.
constexpr P256Number kP256Prime{kP256LimbMask, 0xfff'ffff'ffff, 0, 0x10'0000'0000, 0xffff'ffff'0000};

// The result is less than twice the prime.
P256Number p256_product(const P256Number& a, const P256Number& b) {
  using Column = unsigned __int128;
  P256Number multiples, result;
  Column sum = 0;
#pragma GCC unroll 9
  for (int column = 0; column < 2 * kP256Limbs - 1; ++column) {
#pragma GCC unroll 5
    for (int i = 0; i < kP256Limbs; ++i) {
      const int j = column - i;
      if (j < 0 || j >= kP256Limbs) continue;
      sum += Column{a[i]} * b[j];
      if (j > 0) sum += Column{multiples[i]} * kP256Prime[j];
    }
    const uint64_t limb = static_cast<uint64_t>(sum) & kP256LimbMask;
    sum >>= kP256LimbBits;
    if (column < kP256Limbs) {
      // The prime's lowest limb is 2^52 - 1. So adding `limb` times the prime clears this column, and carries `limb`.
      multiples[column] = limb;
      sum += limb;
    } else {
      result[column - kP256Limbs] = limb;
    }
  }
  result.back() = static_cast<uint64_t>(sum);
  return result;
}

// Takes the prime away, unless that would give a negative number.
void store_reduced(int64_t* target, const P256Number& number) {
  P256Number less;
  int64_t difference = 0;
#pragma GCC unroll 5
  for (int i = 0; i < kP256Limbs; ++i) {
    difference = static_cast<int64_t>(number[i] - kP256Prime[i]) + (difference >> kP256LimbBits);
    less[i] = i + 1 < kP256Limbs ? difference & kP256LimbMask : difference;
  }
  const uint64_t if_negative = difference >> 63;
#pragma GCC unroll 5
  for (int i = 0; i < kP256Limbs; ++i)
    target[i] = static_cast<int64_t>(less[i] ^ ((less[i] ^ number[i]) & if_negative));
}

Value multiply_in_p256(Ref<> /*field*/, Ref<LongArray> first, Ref<LongArray> second, Ref<LongArray> result) {
  if (!holds(first, 0, kP256Limbs) || !holds(second, 0, kP256Limbs) || !holds(result, 0, kP256Limbs)) return kDeclined;
  P256Number a, b;
  uint64_t all_bits = 0;
#pragma GCC unroll 5
  for (int i = 0; i < kP256Limbs; ++i) {
    a[i] = first->data()[i];
    b[i] = second->data()[i];
    all_bits |= a[i] | b[i];
  }
  if (all_bits > kP256LimbMask) return kDeclined;  // No number of the field has such a limb.
  store_reduced(result->data(), p256_product(a, b));
  return {};
}

}  // namespace

Leaf p256_multiply_leaf() { return {multiply_in_p256, kMayDecline}; }

}  // namespace ijen::leaves
