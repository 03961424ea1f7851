// What the processor has beyond plain x86-64, as far as -XX:UseAVX allows it.
#pragma once

#include "base/flags.h"

namespace ijen::x64 {

// The parts of AVX-512 that every processor with it has, since Skylake: F, VL, BW and DQ.
inline bool has_avx512() {
  return flags.UseAVX >= 3 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq");
}

// See Assembler::keep_jumps_within_chunks().
inline bool has_jump_erratum() {
  return __builtin_cpu_is("intel") && __builtin_cpu_supports("avx2") && !__builtin_cpu_supports("gfni") &&
         !__builtin_cpu_is("haswell") && !__builtin_cpu_is("broadwell");
}

// Those of Ice Lake and Zen 4, which have them for lanes of all sizes. Vector nodes use AVX-512 only there, since the
// earlier processors slow down for it.
inline bool has_full_avx512() {
  return has_avx512() && __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vbmi") &&
         __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("avx512vpopcntdq") &&
         __builtin_cpu_supports("avx512cd");
}

}  // namespace ijen::x64
