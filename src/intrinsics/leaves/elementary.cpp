#include "intrinsics/leaves/elementary.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "intrinsics/leaves/sine_table.h"

namespace ijen::leaves {
namespace {

using Quad = __float128;
using Wide = unsigned __int128;

// Close to a multiple of pi/2, taking that multiple away cancels the leading bits, and what is left is only as good as
// the pi that was used. A result outside these bounds has lost at most 20 bits, which any method can spare.
constexpr double kNearZero = 0x1p-20, kNearPole = 0x1p20;
// The sine of a smaller angle rounds to that angle.
constexpr double kOwnSine = 0x1p-26;

// An angle as a number of quarter turns, and a rest of at most half of one.
struct ReducedAngle {
  int quarters;  // Modulo 4.
  Quad rest;     // In radians.
};

// 64 bits of 2/pi, from the one whose weight is 2^-first.
uint64_t bits_of_two_over_pi(int first) {
  // The first word is what comes before the point.
  static constexpr uint64_t kWords[] = {0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
                                        0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
                                        0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
                                        0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
                                        0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
                                        0xf0cfbc209af4361d};
  const int at = first + 63;
  const Wide pair = Wide{kWords[at / 64]} << 64 | kWords[at / 64 + 1];
  return static_cast<uint64_t>(pair << at % 64 >> 64);
}

// Payne and Hanek's method, for a finite angle of at least 1. The angle is a whole number times a power of two. In its
// product with 2/pi, the early bits of 2/pi only add whole turns and the late ones are too small, so 192 bits will do.
ReducedAngle reduce_exactly(double angle) {
  constexpr int kFractionBits = 52, kBias = 1023;
  constexpr uint64_t kLeadingBit = uint64_t{1} << kFractionBits;
  constexpr Quad kHalfPi = Quad{0x1.921fb54442d18p0} + Quad{0x1.1a62633145c07p-54};
  const auto bits = std::bit_cast<uint64_t>(angle);
  const Wide whole = (bits & (kLeadingBit - 1)) | kLeadingBit;
  const int first = static_cast<int>(bits >> kFractionBits) - kBias - kFractionBits - 1;
  // It has two bits before the point.
  const Wide quarters = (whole * bits_of_two_over_pi(first) << 64) + whole * bits_of_two_over_pi(first + 64) +
                        (whole * bits_of_two_over_pi(first + 128) >> 64);
  const auto signed_fraction = static_cast<__int128>(quarters << 2);
  return {static_cast<int>((quarters + (Wide{1} << 125)) >> 126),
          static_cast<Quad>(signed_fraction) * 0x1p-128 * kHalfPi};
}

// In these two the rest is tiny, so two terms of each series are enough.
[[gnu::cold]] double sine_near_zero(double angle, int more_quarters) {
  const auto [quarters, rest] = reduce_exactly(angle);
  const auto magnitude = static_cast<double>(rest - rest * rest * rest / 6);
  return (quarters + more_quarters) % 4 == 0 ? magnitude : -magnitude;
}

[[gnu::cold]] double tangent_near_axis(double angle) {
  const auto [quarters, rest] = reduce_exactly(angle);
  return static_cast<double>(quarters % 2 == 0 ? rest + rest * rest * rest / 3 : rest / 3 - 1 / rest);
}

constexpr int kLeastPowerOfTen = -323, kGreatestPowerOfTen = 308;

// Rounded as their literals are.
constexpr auto kPowersOfTen = [] {
  std::array<double, kGreatestPowerOfTen - kLeastPowerOfTen + 1> powers{};
  Quad value = 1;
  for (int exponent = 0; exponent <= -kLeastPowerOfTen; ++exponent, value *= 10) {
    powers[-exponent - kLeastPowerOfTen] = static_cast<double>(1 / value);
    if (exponent <= kGreatestPowerOfTen) powers[exponent - kLeastPowerOfTen] = static_cast<double>(value);
  }
  return powers;
}();

}  // namespace

double sine(double angle) {
  if (std::fabs(angle) < kOwnSine) return angle;
  const double result = std::fabs(angle) < kLargestAngleForTable ? sine_from_table(angle, 0) : std::sin(angle);
  if (!(std::fabs(result) < kNearZero) || std::fabs(angle) < 1) [[likely]]
    return result;
  return angle > 0 ? sine_near_zero(angle, 0) : -sine_near_zero(-angle, 0);
}

double cosine(double angle) {
  const double result = std::fabs(angle) < kLargestAngleForTable ? sine_from_table(angle, 1) : std::cos(angle);
  return std::fabs(result) < kNearZero ? sine_near_zero(std::fabs(angle), 1) : result;
}

double tangent(double angle) {
  const double result = std::tan(angle);
  const bool is_near_axis = std::fabs(result) < kNearZero || std::fabs(result) > kNearPole;
  if (!is_near_axis || std::fabs(angle) < 1) [[likely]]
    return result;
  return angle > 0 ? tangent_near_axis(angle) : -tangent_near_axis(-angle);
}

double power(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  // For a signalling NaN, C does not give 1.
  if (exponent == 0) return 1;
  // C gives 1 for these.
  if (std::fabs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  if (base == 10 && exponent >= kLeastPowerOfTen && exponent <= kGreatestPowerOfTen) {
    const int whole = static_cast<int>(exponent);
    if (whole == exponent) return kPowersOfTen[whole - kLeastPowerOfTen];
  }
  return std::pow(base, exponent);
}

}  // namespace ijen::leaves
