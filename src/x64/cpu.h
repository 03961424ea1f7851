// What the processor has beyond plain x86-64, as far as -XX:UseAVX allows it.
#pragma once

#include "base/flags.h"

namespace ijen::x64 {

// See Assembler::keep_jumps_within_chunks().
inline bool has_jump_erratum() {
  return __builtin_cpu_is("intel") && __builtin_cpu_supports("avx2") && !__builtin_cpu_supports("gfni") &&
         !__builtin_cpu_is("haswell") && !__builtin_cpu_is("broadwell");
}

}  // namespace ijen::x64
