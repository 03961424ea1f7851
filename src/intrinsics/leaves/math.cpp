// Math, the bits of numbers, and the clock.
#include <cmath>

#include "base/os.h"
#include "intrinsics/leaves/elementary.h"
#include "intrinsics/leaves/leaf.h"

namespace ijen::leaves {
namespace {

Value nano_time() { return monotonic_nanos(); }

template <double (*function)(double)>
Value of_double(Value argument) {
  return function(argument.as<double>());
}

Value power_of(Value base, Value /*unused*/, Value exponent) { return power(base.as<double>(), exponent.as<double>()); }

Value fused_doubles(Value a, Value /*unused*/, Value b, Value /*unused*/, Value c) {
  return std::fma(a.as<double>(), b.as<double>(), c.as<double>());
}
Value fused_floats(Value a, Value b, Value c) { return std::fma(a.as<float>(), b.as<float>(), c.as<float>()); }

Value multiply_high(int64_t a, Value /*unused*/, int64_t b) {
  return static_cast<int64_t>(static_cast<__int128>(a) * b >> 64);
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

Rows math_rows() {
  constexpr const char* kMath = "java/lang/Math";
  static const LeafIntrinsic kRows[] = {
      total("java/lang/System", "nanoTime", "()J", nano_time, kOnlyReads),
      // StrictMath keeps the JDK's own.
      total(kMath, "sin", "(D)D", of_double<sine>, kOnlyReads),
      total(kMath, "cos", "(D)D", of_double<cosine>, kOnlyReads),
      total(kMath, "tan", "(D)D", of_double<tangent>, kOnlyReads),
      total(kMath, "log", "(D)D", of_double<std::log>, kOnlyReads),
      total(kMath, "exp", "(D)D", of_double<std::exp>, kOnlyReads),
      total(kMath, "floor", "(D)D", of_double<std::floor>, kOnlyReads),
      total(kMath, "ceil", "(D)D", of_double<std::ceil>, kOnlyReads),
      total(kMath, "rint", "(D)D", of_double<std::nearbyint>, kOnlyReads),
      total(kMath, "pow", "(DD)D", power_of, kOnlyReads),
      total(kMath, "fma", "(DDD)D", fused_doubles, kOnlyReads),
      total(kMath, "fma", "(FFF)F", fused_floats, kOnlyReads),
      total(kMath, "multiplyHigh", "(JJ)J", multiply_high, kOnlyReads),
      total("java/lang/Integer", "numberOfLeadingZeros", "(I)I", leading_zeros<uint32_t>, kOnlyReads),
      total("java/lang/Integer", "numberOfTrailingZeros", "(I)I", trailing_zeros<uint32_t>, kOnlyReads),
      total("java/lang/Integer", "reverseBytes", "(I)I", reverse_int, kOnlyReads),
      total("java/lang/Long", "numberOfLeadingZeros", "(J)I", leading_zeros<uint64_t>, kOnlyReads),
      total("java/lang/Long", "numberOfTrailingZeros", "(J)I", trailing_zeros<uint64_t>, kOnlyReads),
      total("java/lang/Long", "reverseBytes", "(J)J", reverse_long, kOnlyReads),
  };
  return kRows;
}

}  // namespace ijen::leaves
