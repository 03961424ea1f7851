// The word in each frame of debuggable code that says whether a debugger needs to see it. debugging/attention.h has the
// model; generated code only tests these bits.
#pragma once

#include "classfile/bytecodes.h"

namespace ijen::debugging {

// The low bits of the word. The others may be the address of Observer::stops_in(), and then only those count.
inline constexpr uint32_t kEachInstruction = 1, kEntry = 2, kEnd = 4, kLowBits = 7,
                          kAtEntry = kEachInstruction | kEntry;

constexpr uint32_t attention_before(Op op) { return is_return(op) ? kAtEntry | kEnd : kAtEntry; }

}  // namespace ijen::debugging
