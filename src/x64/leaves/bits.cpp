// Methods of the numbers that are one instruction each.
#include <immintrin.h>

#include "intrinsics/leaves/arguments.h"
#include "x64/leaves/features.h"

namespace ijen::leaves {
namespace {

[[gnu::target("bmi2")]] Value compress_int(uint32_t bits, uint32_t mask) { return _pext_u32(bits, mask); }
[[gnu::target("bmi2")]] Value expand_int(uint32_t bits, uint32_t mask) { return _pdep_u32(bits, mask); }
[[gnu::target("bmi2")]] Value compress_long(uint64_t bits, Value /*unused*/, uint64_t mask) {
  return static_cast<int64_t>(_pext_u64(bits, mask));
}
[[gnu::target("bmi2")]] Value expand_long(uint64_t bits, Value /*unused*/, uint64_t mask) {
  return static_cast<int64_t>(_pdep_u64(bits, mask));
}

// The processor and the JDK's code keep different bits of a NaN. With these, every tier gives the processor's.
[[gnu::target("f16c")]] Value from_float16(uint16_t bits) { return _cvtsh_ss(bits); }
[[gnu::target("f16c")]] Value to_float16(Value number) {
  return int32_t{static_cast<int16_t>(_cvtss_sh(number.as<float>(), _MM_FROUND_TO_NEAREST_INT))};
}

}  // namespace

Leaf compress_int_leaf() { return with(Feature::Avx2, {compress_int, kOnlyReads}); }
Leaf expand_int_leaf() { return with(Feature::Avx2, {expand_int, kOnlyReads}); }
Leaf compress_long_leaf() { return with(Feature::Avx2, {compress_long, kOnlyReads}); }
Leaf expand_long_leaf() { return with(Feature::Avx2, {expand_long, kOnlyReads}); }
Leaf from_float16_leaf() { return with(Feature::Avx2, {from_float16, kOnlyReads}); }
Leaf to_float16_leaf() { return with(Feature::Avx2, {to_float16, kOnlyReads}); }

}  // namespace ijen::leaves
