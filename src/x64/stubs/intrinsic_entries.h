// What the entries of all intrinsics share: the way on for a call that they decline.
#pragma once

#include "base/function_ref.h"
#include "object/class.h"
#include "x64/assembler/assembler.h"

namespace ijen::x64 {

// `write` gives the body, which a return follows. It jumps to `decline` with rbx and the arguments as they came. Null
// if the code cache is full.
const void* generate_entry(const Method& method, const void* ordinary_entry,
                           FunctionRef<void(Assembler&, Label decline)> write);

}  // namespace ijen::x64
