// Poly1305 on 16 blocks at once, with the 52-bit multiplications of AVX-512.
//
// The sum is a polynomial in the key. Lane i gathers blocks i, i + 16 and so on, multiplying by key^16 between them. At
// the end it is multiplied by key^(16 - i), and the lanes are added. No branch or address depends on a secret.
#include "intrinsics/leaves/poly1305.h"
#include "x64/leaves/features.h"
#include "x64/leaves/wide_vectors.h"

namespace ijen::leaves {
namespace {

using PolyLanes = Vector<uint64_t, 64>;
constexpr int kLanesOfVector = 8, kPolyVectors = 2, kPolyBatch = kPolyVectors * kLanesOfVector;

// Three limbs make 130 bits. Each may run a few bits over.
constexpr int kWideLimb = 44, kWideTopLimb = 42;
constexpr uint64_t kWideMask = (uint64_t{1} << kWideLimb) - 1, kWideTopMask = (uint64_t{1} << kWideTopLimb) - 1;
constexpr int kPlaceOf2To128 = 128 - 2 * kWideLimb;

// Eight numbers.
struct PolyNumbers {
  PolyLanes limbs[3];
};

// From their halves of 64 bits, and what each has above those.
[[gnu::target("avx512f")]] inline PolyNumbers split_into_limbs(PolyLanes low, PolyLanes high, PolyLanes top) {
  return {{low & kWideMask, (low >> kWideLimb | high << (64 - kWideLimb)) & kWideMask,
           high >> (2 * kWideLimb - 64) | top << kPlaceOf2To128}};
}

// A sum of products, as the parts below and above bit 52.
struct PolyColumn {
  [[gnu::target("avx512ifma")]] void add(PolyLanes a, PolyLanes b) {
    low = reinterpret_cast<PolyLanes>(_mm512_madd52lo_epu64(__m512i(low), __m512i(a), __m512i(b)));
    high = reinterpret_cast<PolyLanes>(_mm512_madd52hi_epu64(__m512i(high), __m512i(a), __m512i(b)));
  }

  PolyLanes low = {}, high = {};
};

[[gnu::target("avx512ifma"), gnu::always_inline]] inline PolyNumbers poly_product(const PolyNumbers& a,
                                                                                  const PolyNumbers& b) {
  constexpr int kSplit = 52;
  PolyColumn columns[3];
#pragma GCC unroll 3
  for (int i = 0; i < 3; ++i) {
#pragma GCC unroll 3
    for (int j = 0; j < 3; ++j) {
      // A product past the third limb lands at 2^132, which is worth 20.
      columns[(i + j) % 3].add(a.limbs[i], i + j < 3 ? b.limbs[j] : b.limbs[j] * 20);
    }
  }
  const PolyLanes second = columns[1].low + (columns[0].high << (kSplit - kWideLimb)) + (columns[0].low >> kWideLimb);
  const PolyLanes third = columns[2].low + (columns[1].high << (kSplit - kWideLimb)) + (second >> kWideLimb);
  const PolyLanes overflow = (third >> kWideTopLimb) + (columns[2].high << (kSplit - kWideTopLimb));
  const PolyLanes first = (columns[0].low & kWideMask) + overflow * 5;
  return {{first & kWideMask, (second & kWideMask) + (first >> kWideLimb), third & kWideTopMask}};
}

constexpr size_t low_half_of_block(size_t lane, size_t /*count*/) { return 2 * lane; }
constexpr size_t high_half_of_block(size_t lane, size_t /*count*/) { return 2 * lane + 1; }

[[gnu::target("avx512f"), gnu::always_inline]] inline void add_eight_blocks(PolyNumbers& sums, const uint8_t* at) {
  PolyLanes first, second, low, high;
  load(first, at);
  load(second, at + sizeof first);
  shuffle<uint64_t, low_half_of_block>(low, first, second);
  shuffle<uint64_t, high_half_of_block>(high, first, second);
  const PolyNumbers blocks = split_into_limbs(low, high, PolyLanes{} + 1);
#pragma GCC unroll 3
  for (int i = 0; i < 3; ++i) sums.limbs[i] += blocks.limbs[i];
}

struct KeyPowers {
  PolyNumbers sixteenth;
  PolyNumbers descending[kPolyVectors];  // From the 16th to the first.
};

[[gnu::target("avx512ifma")]] KeyPowers powers_of_key(Bits128 key) {
  constexpr PolyLanes kExponentsAboveFirst{7, 6, 5, 4, 3, 2, 1, 0};
  const PolyNumbers one{{PolyLanes{} + 1, {}, {}}};
  PolyNumbers square = split_into_limbs(PolyLanes{} + static_cast<uint64_t>(key),
                                        PolyLanes{} + static_cast<uint64_t>(key >> 64), PolyLanes{});
  PolyNumbers lower = square;
  for (uint64_t bit = 1; bit < kLanesOfVector; bit *= 2) {
    PolyNumbers factor;
    for (int i = 0; i < 3; ++i) factor.limbs[i] = (kExponentsAboveFirst & bit) != 0 ? square.limbs[i] : one.limbs[i];
    lower = poly_product(lower, factor);
    square = poly_product(square, square);
  }
  return {poly_product(square, square), {poly_product(lower, square), lower}};
}

[[gnu::target("avx512f")]] PolySum total_of(const PolyNumbers (&sums)[kPolyVectors]) {
  uint64_t limbs[3] = {};
  for (int i = 0; i < 3; ++i) {
    const PolyLanes lanes = sums[0].limbs[i] + sums[1].limbs[i];
    for (int lane = 0; lane < kLanesOfVector; ++lane) limbs[i] += lanes[lane];
  }
  limbs[0] += 5 * (limbs[2] >> kWideTopLimb);
  limbs[1] += limbs[0] >> kWideLimb;
  limbs[2] = (limbs[2] & kWideTopMask) + (limbs[1] >> kWideLimb);
  return {(limbs[0] & kWideMask) | Bits128{limbs[1] & kWideMask} << kWideLimb | Bits128{limbs[2]} << 2 * kWideLimb,
          limbs[2] >> kPlaceOf2To128};
}

[[gnu::target("avx512ifma")]] PolySum add_poly_batches(PolySum sum, Bits128 key, const uint8_t* at, int32_t batches) {
  const KeyPowers powers = powers_of_key(key);
  PolyNumbers sums[kPolyVectors] = {
      split_into_limbs(PolyLanes{static_cast<uint64_t>(sum.low)}, PolyLanes{static_cast<uint64_t>(sum.low >> 64)},
                       PolyLanes{sum.top}),
      {}};
  for (; batches > 0; --batches) {
#pragma GCC unroll 2
    for (int i = 0; i < kPolyVectors; ++i, at += kLanesOfVector * kPolyBlock) {
      add_eight_blocks(sums[i], at);
      sums[i] = poly_product(sums[i], batches > 1 ? powers.sixteenth : powers.descending[i]);
    }
  }
  return total_of(sums);
}

}  // namespace

int32_t add_poly_blocks_widely(PolySum& sum, Bits128 key, const uint8_t* at, int32_t count) {
  constexpr int32_t kLeastBatches = 3;  // The powers of the key must pay.
  const int32_t batches = count / kPolyBatch;
  if (batches < kLeastBatches || !processor_has(Feature::Multiply52Bits)) return 0;
  sum = add_poly_batches(sum, key, at, batches);
  return batches * kPolyBatch;
}

}  // namespace ijen::leaves
