// Math.cbrt, within 0.52 ulp. So the root of a cube is exact.
#pragma once

namespace ijen::leaves {

double cube_root(double number);

}  // namespace ijen::leaves
