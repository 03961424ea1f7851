// Writes the bytes of a function whose registers have been allocated.
//
// The code has the literals, then the blocks in traces, then the paths that lead to the VM, and last the
// stub that those call. The blocks are written twice. The first time only measures them, which tells the second which
// jumps can be short and how large each loop is.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "code/address_map.h"
#include "code/optimized_info.h"
#include "optimizer/backend/layout.h"
#include "optimizer/backend/machine_ir.h"
#include "optimizer/backend/site_writer.h"
#include "x64/assembler/assembler.h"
#include "x64/backend/literals.h"
#include "x64/backend/upper_halves.h"

namespace ijen::x64 {

class Emitter {
 public:
  Emitter(const mir::Function& function, const ir::Layout& layout, Literals& literals, bool needs_frame,
          Assembler& assembler, OptimizedInfo& info);

  void run();

  // The rest is for the instructions.
  bool is_osr() const { return info_.osr_bci != OptimizedInfo::kWholeMethod; }
  mir::SiteWriter& sites() { return sites_; }

  Label label_of(const ir::Block& block) const { return blocks_[destination_of(block).id].label; }
  void jump(const ir::Block& to);
  void jump_if(Condition condition, const ir::Block& to);
  // These three end a block. They write no jump to the block that follows.
  void go_to(const ir::Block& to);
  void branch(Condition condition, const ir::Block& if_so, const ir::Block& if_not);
  void write_return();

  // Gives the label of code that is written out of line.
  Label defer(std::function<void()> write);
  Defer deferrer() {
    return [this](std::function<void()> write) { return defer(std::move(write)); };
  }

  // Out of line: asks the VM, and goes on at `resume`.
  Label slow_path(const mir::Site& site, SiteAction action, Label resume, std::span<const ValueLocation> operands = {});
  // Out of line: deoptimizes.
  Label exit_for(const mir::Site& site);
  // In line: asks the VM, which does not come back.
  void leave_to_vm(const mir::Site& site, SiteAction action, std::span<const ValueLocation> operands);
  // If there is a site, the next instruction deoptimizes if it faults.
  void may_fault(const mir::Site* site);
  // The last instruction was a call. An exception from it goes to `landing`, if there is one.
  void note_return(const mir::Site& site, const ir::Block* landing);
  // For -XX:DeoptimizeEvery. Without that it writes nothing.
  void jump_if_stressed(Label label);

 private:
  struct BlockState {
    const ir::Block* destination = nullptr;  // Itself, unless it would be only a jump.
    // These three are for the first block of a hot loop. The first jump back to it counts as the loop's end.
    bool is_aligned = false;
    uint32_t loop_end = 0;
    uint32_t loop_size = UINT32_MAX;
    Label label = {};
    Label near_label = {};
    bool is_written = false;
  };
  struct ForwardJump {
    uint32_t end;
    const ir::Block* target;
    bool is_short = false;
  };
  struct PathToVm {
    Label entry;
    const mir::Site* site;
    size_t site_number;
    std::optional<Label> resume;
  };
  struct Deferred {
    Label entry;
    std::function<void()> write;
    Origin origin;
  };

  const ir::Block& destination_of(const ir::Block& block) const { return *blocks_[block.id].destination; }
  void find_destinations();
  void find_loops_to_align();
  bool is_repeated(const ir::Block& block) const;

  void measure();
  uint32_t padding_before_loop(const BlockState& state) const;
  void write_blocks();
  void write_prologue();
  void write_instructions(const ir::Block& block);
  void note_origin(uint32_t offset, Origin origin, bool is_call = false);
  Label label_for_jump_to(const ir::Block& block);

  void call_vm(const mir::Site& site, size_t site_number);
  void reload_vectors(const mir::Site& site);
  void write_paths_out_of_line();
  void write_stub();

  const mir::Function& function_;
  const ir::Layout& layout_;
  Literals& literals_;
  Assembler& as;
  OptimizedInfo& info_;
  mir::SiteWriter sites_;
  AddressMapWriter address_map_;
  Origin origin_;  // Of the instruction that is being written.
  const UpperHalves upper_halves_;
  const bool has_frame_;

  std::vector<BlockState> blocks_;
  std::vector<const ir::Block*> order_;  // Those that are their own destinations.
  const ir::Block* next_block_ = nullptr;

  bool is_measuring_ = false;
  std::vector<ForwardJump> forward_jumps_;
  size_t forward_jump_count_ = 0;

  Label stub_ = {};
  std::vector<PathToVm> paths_to_vm_;
  std::deque<Deferred> deferred_;
  std::vector<std::pair<size_t, const ir::Block*>> landings_;  // With the numbers of their sites.
};

}  // namespace ijen::x64
