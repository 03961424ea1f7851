// Where each value of the machine IR is still needed, and how soon it is needed in a register.
//
// A distance counts instructions along the shortest path. What makes a register less worth keeping counts as a long
// way: leaving a loop, and still more a call or an unlikely turn. A site keeps a value alive but can read it anywhere,
// so that is a far use too.
//
// A constant can be made again anywhere. It counts as live from one block to the next only within a loop, where it may
// be worth a register.
#pragma once

#include <array>
#include <vector>

#include "optimizer/backend/layout.h"
#include "optimizer/backend/machine_ir.h"
#include "optimizer/backend/value_set.h"

namespace ijen::mir {

struct LiveValue {
  static constexpr uint32_t kFar = 1 << 16;

  ValueId value;
  uint32_t next_use;  // From the start of the block.
  Place wish;         // The register that an instruction needs it in before the next call, if any does.

  bool is_needed_soon() const { return next_use < kFar; }
};

using Pressure = std::array<int, kBankCount>;

class Liveness {
 public:
  // Also fills in the instructions' deaths, and the operands' next uses. It stops short if the budget runs out.
  Liveness(Function& function, const ir::Layout& layout);

  // With the block's phis, even those that nothing uses.
  std::span<const LiveValue> live_in(const ir::Block& block) const { return blocks_[block.id].live_in; }
  // How many registers of each bank the block would need to spill nothing.
  const Pressure& pressure(const ir::Block& block) const { return blocks_[block.id].pressure; }

  // How far a next use moves on over an instruction.
  static uint32_t length_of(const Instruction& instruction) { return instruction.is_call() ? LiveValue::kFar : 1; }

 private:
  struct BlockFacts {
    std::pmr::vector<LiveValue> live_in;
    Pressure pressure = {};
  };
  struct NextUse {
    uint64_t position;  // From the start of the block that is being scanned.
    Place wish;
  };

  void scan(std::span<ir::Block* const> blocks);
  void scan(const ir::Block& block);
  void add_live_out(const ir::Block& block, const ir::Block& successor, uint64_t end);
  void scan_results(Instruction& instruction);
  void scan_uses(Instruction& instruction, uint64_t position);
  void note_future(Operand& operand) const;
  void note_use(ValueId value, NextUse use);
  void raise(Pressure& pressure, const Instruction& instruction) const;

  Function& function_;
  const ir::Layout& layout_;
  std::vector<BlockFacts> blocks_;

  ValueSet live_;
  Pressure live_counts_ = {};
  std::vector<NextUse> next_uses_;  // By value, for those that are live.
  std::vector<Death> deaths_;
};

}  // namespace ijen::mir
