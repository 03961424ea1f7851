// The stubs that copy part of an array for optimized code.
#pragma once

#include "x64/assembler/assembler.h"

namespace ijen::x64 {

// Each copies rdx bytes from the address rcx to the address rax, which may overlap. It keeps all registers but these,
// xmm0 and xmm1.
void copy_primitives(Assembler& as);
void copy_references(Assembler& as);

}  // namespace ijen::x64
