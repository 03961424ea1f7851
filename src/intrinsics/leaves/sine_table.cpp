// An angle is a number of steps, whose sine and cosine are in a table, and a small rest r. Then
//
//   sin(steps + r) = sin(steps) + cos(steps) r + sin(steps) (cos r - 1) + cos(steps) (sin r - r)
//
// The numbers in the first two terms are split into a short head and a tail. What the heads give is exact, and all else
// is so small that its roundings hardly count beside that of the last addition.
#include "intrinsics/leaves/sine_table.h"

#include <array>
#include <cstdint>

namespace ijen::leaves {
namespace {

constexpr int kStepsInQuarter = 64, kStepsInTurn = 4 * kStepsInQuarter;
constexpr __float128 kStep = (__float128{0x1.921fb54442d18p0} + __float128{0x1.1a62633145c07p-54}) / kStepsInQuarter;

// To the nearest multiple of `unit`, which is a power of two. The sum has no room for lower bits.
constexpr double rounded_to(double unit, double number) {
  const double large = 0x1.8p52 * unit;
  return (number + large) - large;
}

// The step as a sum. The first two have 29 bits, so their products with a count of steps are exact.
constexpr double kStepHead = rounded_to(0x1p-34, static_cast<double>(kStep));
constexpr double kStepMiddle = rounded_to(0x1p-63, static_cast<double>(kStep - kStepHead));
constexpr auto kStepTail = static_cast<double>(kStep - kStepHead - kStepMiddle);

// A product of two heads is a multiple of 2^-52, so adding a head to it is exact too.
constexpr double kUnitOfSines = 0x1p-22, kUnitOfRest = 0x1p-30;

struct SplitSine {
  double head;
  double tail;
};

constexpr __float128 sine_by_series(__float128 angle) {
  __float128 sum = 0, term = angle;
  for (int power = 1; power < 40; power += 2) {
    sum += term;
    term *= -angle * angle / ((power + 1) * (power + 2));
  }
  return sum;
}

constexpr auto kSines = [] {
  constexpr int kHalf = kStepsInTurn / 2;
  std::array<SplitSine, kStepsInTurn> sines{};
  for (int steps = 1; steps <= kStepsInQuarter; ++steps) {
    const __float128 exact = sine_by_series(steps * kStep);
    const double head = rounded_to(kUnitOfSines, static_cast<double>(exact));
    const auto tail = static_cast<double>(exact - head);
    sines[steps] = sines[kHalf - steps] = {head, tail};
    sines[kHalf + steps] = sines[kStepsInTurn - steps] = {-head, -tail};
  }
  return sines;
}();

}  // namespace

double sine_from_table(double angle, int more_quarters) {
  const double steps = rounded_to(1, angle * static_cast<double>(1 / kStep));
  const auto index = static_cast<uint32_t>(static_cast<int32_t>(steps) + more_quarters * kStepsInQuarter);
  const SplitSine sin = kSines[index % kStepsInTurn], cos = kSines[(index + kStepsInQuarter) % kStepsInTurn];

  const double rough_rest = angle - steps * kStepHead, correction = steps * kStepMiddle;
  const double rest_head = rounded_to(kUnitOfRest, rough_rest - correction);
  const double rest_tail = ((rough_rest - rest_head) - correction) - steps * kStepTail;
  const double rest = rest_head + rest_tail, square = rest * rest;

  // The series of cos r - 1 and of sin r - r, divided by the square.
  const double cos_series = -1.0 / 2 + square * (1.0 / 24 - square * (1.0 / 720));
  const double sin_series = rest * (-1.0 / 6 + square * (1.0 / 120 - square * (1.0 / 5040)));
  const double whole_sin = sin.head + sin.tail, whole_cos = cos.head + cos.tail;
  const double tails = sin.tail + cos.tail * rest_head + whole_cos * rest_tail;
  const double curvature = square * (whole_sin * cos_series + whole_cos * sin_series);
  return (sin.head + cos.head * rest_head) + (tails + curvature);
}

}  // namespace ijen::leaves
