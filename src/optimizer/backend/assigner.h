// Decides what is in each register at each instruction.
//
// It walks the blocks in the layout's order, so the usual paths choose first and the rare ones adapt to them. When
// registers run out, the value that is needed last gives way, and at a call all do. It is loaded again when it is next
// needed. A merge keeps in registers what its likeliest predecessor does, if that suits the others, and a loop chooses
// for itself which values deserve registers.
//
// A live value is in one register at most. If it is in none, it is in its slot or it is a constant. The assigner only
// notes where a value must be in its slot, and spill_stores.h decides where to store it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "optimizer/backend/layout.h"
#include "optimizer/backend/liveness.h"
#include "optimizer/backend/machine_ir.h"
#include "optimizer/backend/value_set.h"

namespace ijen::mir {

// The value is in a register where the block starts or defines it, and must be in its slot later in the block.
struct Spill {
  ValueId value;
  const ir::Block* block;
};

struct Assignment {
  // What is in the registers at both ends of a block. At its start that includes its phis.
  struct Ends {
    std::span<const Holding> entry;
    std::span<const Holding> exit;
    bool is_decided = false;
  };

  std::vector<Ends> blocks;
  std::vector<Spill> spills;
};

class Assigner {
 public:
  Assigner(Function& function, const ir::Layout& layout, const Liveness& liveness, const RegisterFile& file);

  // A place that is not a register is left as kOwnSlot, and so is the slot of each value that needs one.
  Assignment run();

 private:
  struct ValueState {
    Place reg = kNowhere;
    Place last_register = kNowhere;  // For a phi that has had none, that of one of its inputs.
    ValueId flows_to = kNoValue;     // A phi that it should share a register with.
    LiveValue future = {};
  };

  // What lies between an instruction and the next call in its block.
  struct Outlook {
    RegisterSet fixed = 0;
    std::optional<size_t> next_call = {};  // Its index.
  };

  // assigner.cpp: the registers, and one instruction after another.
  void find_flows();
  void assign(const ir::Block& block);
  void assign(Instruction& instruction);
  void clear_fixed_registers(const Instruction& instruction);
  void assign_inputs(Instruction& instruction);
  void load(Operand& input);
  void assign_result(const Instruction& instruction, Operand& result);
  bool can_leave_early(const Instruction& instruction, Place reg) const;
  void describe_site(Site& site);
  void finish(const Instruction& instruction);

  void bind(ValueId value, Place reg, bool is_saved);
  void unbind(Place reg);
  void release(ValueId value);
  void save(Place reg);
  void evict(Place reg);
  Place place_of(ValueId value) const;
  std::span<Holding> copy_registers();
  RegisterSet registers_for(const Operand& operand) const;
  RegisterSet free_among(RegisterSet registers) const { return registers & ~(occupied_ | locked_); }
  // Evicts a value if none of them is free. Gives those that are free.
  RegisterSet make_room(RegisterSet registers);
  Place choose(RegisterSet choices, ValueId value, Place wish, Place of_input = kNowhere) const;

  // block_entries.cpp: what is in the registers where a block starts.
  void look_ahead(const ir::Block& block);
  void enter(const ir::Block& block);
  void enter_from(const ir::Block& predecessor, const ir::Block& block);
  void enter_merge(const ir::Block& block);
  bool keeps_register_at_merge(const ir::Block& block, const Holding& holding) const;
  Place most_wanted_register(const ir::Block& block, ValueId value, const Phi* phi);
  void enter_loop(const ir::Loop& loop);
  void bind_at_entry(const ir::Block& block, ValueId value, Place reg);
  // Those that are left over stay in their slots.
  void bind_anywhere(const ir::Block& block, std::span<const ValueId> values, RegisterSet avoided);
  bool is_phi_of(const ir::Block& block, ValueId value) const { return function_.values[value].block == &block; }
  void spill_on_edges_to(const ir::Block& block);
  Assignment::Ends& ends_of(const ir::Block& block) { return result_.blocks[block.id]; }
  const Assignment::Ends& ends_of(const ir::Block& block) const { return result_.blocks[block.id]; }

  Function& function_;
  const ir::Layout& layout_;
  const Liveness& liveness_;
  const RegisterFile& file_;
  Assignment result_;
  std::vector<ValueState> values_;
  bool has_calls_ = false;

  const ir::Block* block_ = nullptr;
  ValueSet live_;
  std::array<ValueId, kRegisterCount> holders_ = {};  // Of the registers that are occupied.
  RegisterSet occupied_ = 0;
  RegisterSet saved_ = 0;  // Those whose values are constants, or have been spilled on every path to here.
  // The registers at the start of a block that lies ahead and has been decided.
  std::span<const Holding> ahead_;
  RegisterSet used_ahead_ = 0;

  // For the instruction in hand.
  uint32_t position_ = 0;
  RegisterSet locked_ = 0;
  RegisterSet fixed_soon_ = 0;         // By it or by those after it in the block, up to the next call.
  std::optional<uint64_t> next_call_;  // Its position.
  std::vector<Move> moves_;

  // These are kept only to use their memory again.
  std::vector<Outlook> outlooks_;  // By instruction.
  std::vector<Move> parallel_moves_;
  std::vector<Holding> holdings_;
  std::array<double, kRegisterCount> votes_ = {};
};

}  // namespace ijen::mir
