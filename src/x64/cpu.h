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

}  // namespace ijen::x64
