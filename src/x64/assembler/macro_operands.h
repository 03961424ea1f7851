// The MacroAssembler's operands, as Xbyak takes them.
#pragma once

#include "machine/operands.h"
#include "x64/assembler/assembler.h"

namespace ijen::x64 {

constexpr int bits_of(codegen::MachineType type) {
  using enum codegen::MachineType;
  switch (type) {
    case U8:
    case I8: return 8;
    case U16:
    case I16: return 16;
    case I32:
    case F32: return 32;
    default: return 64;
  }
}

// A general register comes in 32 or 64 bits.
const Reg& register_of(codegen::MachineType type, codegen::Register reg);

RegExp sum_of(codegen::Address address);
Address memory_of(codegen::MachineType type, codegen::Address address);

// Not of a constant.
RegisterOrMemory operand_of(codegen::MachineType type, codegen::Operand operand);

// Writes the comparison, and gives the state of the flags in which the condition holds.
Condition set_flags(Assembler& as, const codegen::Condition& condition);

}  // namespace ijen::x64
