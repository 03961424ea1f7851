// The moves between the instructions of the machine IR.
#pragma once

#include <vector>

#include "optimizer/backend/machine_ir.h"

namespace ijen::mir {

struct Assignment;
class SpillStores;

// Appends moves that have the effect of making all those of `parallel` at once, and empties that.
void append_in_sequence(std::vector<Move>& parallel, const Function& function, const RegisterFile& file,
                        std::vector<Move>& sequence);

// The allocator's last step. It adds the stores and the moves on edges, and puts each value's slot in place of
// kOwnSlot.
void complete_moves(Function& function, const RegisterFile& file, const Assignment& assignment,
                    const SpillStores& stores);

}  // namespace ijen::mir
