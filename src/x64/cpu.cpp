#include "x64/cpu.h"

#include <algorithm>
#include <bit>

#include "base/flags.h"
#include "machine/cpu.h"

namespace ijen {

// The vectors are AVX2's, and the bit instructions POPCNT, LZCNT, BMI1, BMI2 and F16C.
Cpu cpu() {
  const bool is_modern = flags.UseAVX >= 2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const int64_t widest = x64::has_full_avx512() ? 64 : 32;
  const auto vector_size = std::bit_floor<uint64_t>(std::min<int64_t>(widest, flags.MaxVectorSize));
  return {.has_vectors = is_modern,
          .has_bit_instructions = is_modern && __builtin_cpu_supports("bmi2"),
          .vector_size = static_cast<uint8_t>(is_modern && vector_size >= 16 ? vector_size : 0),
          .variant = static_cast<uint8_t>((x64::has_jump_erratum() ? 1 : 0) | (x64::has_avx512() ? 2 : 0) |
                                          (x64::has_full_avx512() ? 4 : 0))};
}

const char* names_of_vector_features() {
  if (cpu().vector_size == 64) return "avx, avx2, avx512f, avx512dq";
  return cpu().vector_size == 32 ? "avx, avx2" : "";
}

}  // namespace ijen
