// Math, the bits of numbers, and the clocks.
#include <cmath>

#include "base/os.h"
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/cube_root.h"
#include "intrinsics/leaves/elementary.h"
#include "runtime/wall_clock.h"

namespace ijen::leaves {
namespace {

Value nano_time() { return monotonic_nanos(); }
Value current_time() { return wall_clock_millis(); }

template <double (*function)(double)>
Value of_double(Value argument) {
  return function(argument.as<double>());
}

Value power_of(Value base, Value /*unused*/, Value exponent) { return power(base.as<double>(), exponent.as<double>()); }

Value fused_doubles(Value a, Value /*unused*/, Value b, Value /*unused*/, Value c) {
  return std::fma(a.as<double>(), b.as<double>(), c.as<double>());
}
Value fused_floats(Value a, Value b, Value c) { return std::fma(a.as<float>(), b.as<float>(), c.as<float>()); }

// Signed or unsigned, as `Half` is.
template <class Half>
Value multiply_high(Half a, Value /*unused*/, Half b) {
  return static_cast<int64_t>(static_cast<unsigned __int128>(a) * b >> 64);
}

template <class Unsigned>
Value leading_zeros(Unsigned bits) {
  return std::countl_zero(bits);
}
template <class Unsigned>
Value trailing_zeros(Unsigned bits) {
  return std::countr_zero(bits);
}
Value reverse_int(uint32_t bits) { return __builtin_bswap32(bits); }
Value reverse_long(uint64_t bits) { return __builtin_bswap64(bits); }

}  // namespace

Leaf nano_time_leaf() { return {nano_time, kOnlyReads}; }
Leaf current_time_leaf() { return {current_time, kOnlyReads}; }
Leaf sin_leaf() { return {of_double<sine>, kOnlyReads}; }
Leaf cos_leaf() { return {of_double<cosine>, kOnlyReads}; }
Leaf tan_leaf() { return {of_double<tangent>, kOnlyReads}; }
Leaf log_leaf() { return {of_double<std::log>, kOnlyReads}; }
Leaf log10_leaf() { return {of_double<std::log10>, kOnlyReads}; }
Leaf cbrt_leaf() { return {of_double<cube_root>, kOnlyReads}; }
Leaf exp_leaf() { return {of_double<std::exp>, kOnlyReads}; }
Leaf floor_leaf() { return {of_double<std::floor>, kOnlyReads}; }
Leaf ceil_leaf() { return {of_double<std::ceil>, kOnlyReads}; }
Leaf rint_leaf() { return {of_double<std::nearbyint>, kOnlyReads}; }
Leaf pow_leaf() { return {power_of, kOnlyReads}; }
Leaf fma_double_leaf() { return {fused_doubles, kOnlyReads}; }
Leaf fma_float_leaf() { return {fused_floats, kOnlyReads}; }
Leaf multiply_high_leaf() { return {multiply_high<int64_t>, kOnlyReads}; }
Leaf unsigned_multiply_high_leaf() { return {multiply_high<uint64_t>, kOnlyReads}; }
Leaf leading_zeros_int_leaf() { return {leading_zeros<uint32_t>, kOnlyReads}; }
Leaf leading_zeros_long_leaf() { return {leading_zeros<uint64_t>, kOnlyReads}; }
Leaf trailing_zeros_int_leaf() { return {trailing_zeros<uint32_t>, kOnlyReads}; }
Leaf trailing_zeros_long_leaf() { return {trailing_zeros<uint64_t>, kOnlyReads}; }
Leaf reverse_bytes_int_leaf() { return {reverse_int, kOnlyReads}; }
Leaf reverse_bytes_long_leaf() { return {reverse_long, kOnlyReads}; }

}  // namespace ijen::leaves
