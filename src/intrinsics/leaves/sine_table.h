// The sine and the cosine of an angle of ordinary size.
//
// The result is within 0.51 ulp, unless the angle is so close to a multiple of pi/2 that it is below 2^-20.
#pragma once

namespace ijen::leaves {

inline constexpr double kLargestAngleForTable = 0x1p18;

// Of the angle plus so many quarter turns, of which one gives the cosine.
double sine_from_table(double angle, int more_quarters);

}  // namespace ijen::leaves
