// The baseline compiler: one pass from bytecode to machine code that assumes nothing.
#pragma once

#include "code/code.h"
#include "object/class.h"

namespace ijen {

// Gives the method's code, compiling it and making its cells if need be. Null if the code cache is full.
// It loads no class and reaches no safepoint.
const Code* baseline_code_of(Method& method);
// The same if an earlier run has compiled it, and otherwise null.
const Code* cached_baseline_code_of(Method& method);

// For a method that will never be optimized: replaces the code that has just reported with code that writes no profile,
// so that threads no longer fight over its counters. Gives the new code, or null if there is no room. No safepoint.
const Code* stop_counting(Method& method, const Code& counting);

}  // namespace ijen
