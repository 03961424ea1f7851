// A number is a power of eight times a factor from 1 to 8. A table has a cube close to that factor, with its root, and
// the series of (1 + d)^(1/3) corrects that root. It takes no division.
#include "intrinsics/leaves/cube_root.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace ijen::leaves {
namespace {

constexpr int kBitsOfFraction = 52, kExponentBias = 1023;
// The table divides each of [1, 2), [2, 4) and [4, 8) into equal parts, by so many leading bits of the fraction.
constexpr int kBitsOfPart = 6, kParts = 1 << kBitsOfPart;

struct NearCube {
  double root;  // It has 17 bits, so its cube is exact.
  double inverse_of_cube;
};

constexpr auto kNearCubes = [] {
  std::array<NearCube, size_t{3} * kParts> cubes{};
  for (int i = 0; i < std::ssize(cubes); ++i) {
    const double middle = (1 + (i % kParts + 0.5) / kParts) * (1 << i / kParts);
    double root = 2;
    for (int step = 0; step < 8; ++step) root = (2 * root + middle / (root * root)) / 3;  // Newton's method.
    root = static_cast<int>(root * 0x1p16) * 0x1p-16;
    cubes[i] = {root, 1 / (root * root * root)};
  }
  return cubes;
}();

// (1 + d)^(1/3) - 1, where d is at most about 1/128.
double growth_of_root(double d) {
  const double square = d * d;
  const double late_terms = (22.0 / 729 - 154.0 / 6561 * d) + 374.0 / 19683 * square;
  return d * ((1.0 / 3 - 1.0 / 9 * d) + square * ((5.0 / 81 - 10.0 / 243 * d) + square * late_terms));
}

double root_of_normal(double number) {
  static_assert(kExponentBias % 3 == 0, "so the bias does not change an exponent's remainder");
  const auto bits = std::bit_cast<uint64_t>(std::fabs(number));
  const uint64_t thirds = (bits >> kBitsOfFraction) / 3;
  const uint64_t above_one = bits - (3 * thirds << kBitsOfFraction);  // The factor's bits, less those of 1.0.
  const auto factor = std::bit_cast<double>(std::bit_cast<uint64_t>(1.0) + above_one);
  const auto scale = std::bit_cast<double>((thirds - kExponentBias / 3 + kExponentBias) << kBitsOfFraction);

  const auto [root, inverse_of_cube] = kNearCubes[above_one >> (kBitsOfFraction - kBitsOfPart)];
  const double excess = (factor - root * root * root) * inverse_of_cube;
  return (root + root * growth_of_root(excess)) * std::copysign(scale, number);
}

}  // namespace

double cube_root(double number) {
  if (std::isnormal(number)) [[likely]]
    return root_of_normal(number);
  return number == 0 || !std::isfinite(number) ? number : root_of_normal(number * 0x1p54) * 0x1p-18;
}

}  // namespace ijen::leaves
