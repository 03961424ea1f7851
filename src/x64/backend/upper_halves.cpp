#include "x64/backend/upper_halves.h"

#include <algorithm>

namespace ijen::x64 {
namespace {

bool has_upper_half(mir::Kind kind) { return size_of(kind) > size_of(mir::Kind::Vector16); }

}  // namespace

UpperHalves::UpperHalves(const mir::Function& function) : function_(function) {
  if (std::ranges::none_of(function.values, has_upper_half, &mir::Value::kind)) return;
  are_used_at_entry_.resize(function.graph.blocks.size());
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const ir::Block* block : function.graph.blocks) {
      if (!are_used_at_exit(*block)) continue;
      for (const ir::Block* successor : block->successors) {
        has_changed |= !are_used_at_entry_[successor->id];
        are_used_at_entry_[successor->id] = true;
      }
    }
  }
}

bool UpperHalves::are_used_by(const mir::Instruction& instruction) const {
  auto moves_one = [this](const mir::Move& move) { return has_upper_half(function_.kind_of(move.value)); };
  return are_ever_used() && (std::ranges::any_of(instruction.moves, moves_one) ||
                             std::ranges::any_of(instruction.operands, has_upper_half, &mir::Operand::kind));
}

bool UpperHalves::are_used_at_exit(const ir::Block& block) const {
  bool are_used = are_used_at_entry_[block.id];
  for (const mir::Instruction& instruction : function_[block].instructions)
    are_used = (are_used || are_used_by(instruction)) && !must_be_clear_for(instruction);
  return are_used;
}

}  // namespace ijen::x64
