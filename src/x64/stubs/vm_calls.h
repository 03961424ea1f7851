// How a stub calls C++: the registers that it saves around the call, and the way out if the call has thrown.
#pragma once

#include "x64/assembler/assembler.h"

namespace ijen::x64 {

// How many xmm registers, from kFirstStackXmm on, optimized code may have values in.
inline constexpr int kOptimizedXmmCount = kXmmCount - kFirstStackXmm;

// Save and restore the operand stack's general registers, and an even number of xmm registers. Saving aligns the stack
// if it was as at a function's entry. Restoring keeps the flags.
void save_stack_registers(Assembler& as, int xmm_count);
void restore_stack_registers(Assembler& as, int xmm_count);

[[nodiscard]] Skip skip_if_thrown(Assembler& as);
// Goes on at the pending exception's handler. The stack is aligned, and all that the anchor points at is above the
// stack pointer.
void unwind_and_resume(Assembler& as);

}  // namespace ijen::x64
