#include "x64/cpu.h"

#include "base/flags.h"
#include "machine/cpu.h"

namespace ijen {

// The vectors are AVX2's, and the bit instructions POPCNT, LZCNT, BMI1, BMI2 and F16C.
Cpu cpu() {
  const bool is_modern = flags.UseAVX >= 2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  return {.has_vectors = is_modern,
          .has_bit_instructions = is_modern && __builtin_cpu_supports("bmi2"),
          .variant = static_cast<uint8_t>((x64::has_jump_erratum() ? 1 : 0) | (x64::has_avx512() ? 2 : 0))};
}

const char* names_of_vector_features() { return "avx, avx2"; }

}  // namespace ijen
