// Runs of instructions for numbers, which the MacroAssembler and the optimizer's back end share.
//
// SSE has each instruction twice. `is_single` chooses the one for a float over the one for a double.
#pragma once

#include "x64/assembler/assembler.h"

namespace ijen::x64 {

// Between any two registers, general or floating. It copies 64 bits if `is_wide`, and else at least 32.
void copy_bits(Assembler& as, bool is_wide, const Reg& to, const Reg& from);

void clear_floating(Assembler& as, const Xmm& to);
// From memory or from another register.
void load_floating(Assembler& as, bool is_single, const Xmm& to, const Operand& from);
void store_floating(Assembler& as, bool is_single, const Address& to, const Xmm& value);

// The remainder calls a stub, and changes what a stub may change.
void compute_floating(Assembler& as, codegen::Operation operation, bool is_single, const Xmm& to, const Operand& right);

// Sets the flags as for unsigned numbers. If either is NaN, they say "below", "equal" and "parity" at once.
void compare_floating(Assembler& as, bool is_single, const Xmm& left, const Operand& right);

// These turn the flags of a comparison into -1, 0 or 1, and change rax.
void order_of_floating(Assembler& as, const Reg& to, bool is_reversed);
void order_of_integers(Assembler& as, const Reg& to, const Xbyak::Reg8& temporary);

// From an integer of the register's width, or from the other floating type.
void convert_to_floating(Assembler& as, bool is_single, const Xmm& to, const Reg& from);
// Converts a float or a double to an integer of the width of `to`, as Java does. Changes xmm0.
void truncate(Assembler& as, const Reg& to, const Xmm& value, bool is_single, const Defer& defer);

// Divides rax by a register of its width, with their signs. Leaves the quotient in rax and the remainder in rdx.
void divide_signed(Assembler& as, const Reg& divisor);

}  // namespace ijen::x64
