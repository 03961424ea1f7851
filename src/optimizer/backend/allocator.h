// The register allocator. It splits a value's life wherever that suits, so that it is in a register in one stretch, in
// its slot in another, and in a different register in a third. Its steps each have a file:
//
//   liveness.h       finds where each value is needed, and how soon.
//   assigner.h       walks the blocks, the usual ones first, and decides what is in each register at each instruction.
//   spill_stores.h   places the stores of the values that have had to leave their registers, by frequency.
//   slots.h          lays out the frame.
//   moves.h          puts the stores in, with the moves that make each edge agree with the block that it leads to.
#pragma once

#include "optimizer/backend/layout.h"
#include "optimizer/backend/machine_ir.h"

namespace ijen::mir {

// Gives each operand and phi its place, each instruction its moves, and each site its registers and references. It
// may stop short if the graph's budget runs out.
void allocate_registers(Function& function, const ir::Layout& layout, const RegisterFile& file);

}  // namespace ijen::mir
