// The elementary functions of Math, within one ulp and with the special cases of its documentation.
//
// The C library or sine_table.h does the ordinary cases. These do the rest themselves: where C and Java disagree, where
// programs count on an exact result, and where versions of glibc are known to be far off.
#pragma once

namespace ijen::leaves {

double sine(double angle);
double cosine(double angle);
double tangent(double angle);
double power(double base, double exponent);

}  // namespace ijen::leaves
