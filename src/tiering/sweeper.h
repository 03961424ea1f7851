// Making room in the code cache.
#pragma once

#include "thread/thread.h"

namespace ijen {

enum class Sweep : uint8_t {
  Routine,   // Frees the code that is out of use, if there is enough to be worth a safepoint.
  Complete,  // The same, however little there is. Small code may own much other memory.
  Evicting,  // The cache is full, so code that is in use goes too.
};

// Only one thread may sweep at a time. Others may be in the middle of a compilation.
void sweep_code_cache(Thread& thread, Sweep kind);

}  // namespace ijen
