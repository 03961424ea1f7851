// Finds where the upper halves of the vector registers may be in use.
//
// On many processors, SSE instructions are slow while they are. Other tiers and C++ have such instructions, so the
// halves are cleared before control goes there. No vector is in a register at those places.
#pragma once

#include <vector>

#include "optimizer/backend/machine_ir.h"

namespace ijen::x64 {

class UpperHalves {
 public:
  explicit UpperHalves(const mir::Function& function);

  bool are_ever_used() const { return !are_used_at_entry_.empty(); }
  bool are_used_at_entry(const ir::Block& block) const { return are_ever_used() && are_used_at_entry_[block.id]; }
  // Whether its moves or its operands use them.
  bool are_used_by(const mir::Instruction& instruction) const;
  static bool must_be_clear_for(const mir::Instruction& instruction) {
    return instruction.is_call() || instruction.loses_vectors;
  }

 private:
  bool are_used_at_exit(const ir::Block& block) const;

  const mir::Function& function_;
  std::vector<bool> are_used_at_entry_;  // By block.
};

}  // namespace ijen::x64
