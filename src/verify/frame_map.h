// Which slots of a method's frame hold references, at every instruction.
//
// The interpreter and baseline code share one frame layout, so this one analysis gives the collector the stack maps
// of both, and gives the baseline compiler its blocks. It needs no class but the method's own, and no StackMapTable.
// Slots are numbered as in the frame: the local variables, then the operand stack from its bottom.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "classfile/class_file.h"
#include "verify/local_liveness.h"

namespace ijen {

class SlotState;

class FrameMap {
 public:
  // The code is verified, or trusted to be as good. The map borrows the class file.
  static std::unique_ptr<FrameMap> analyze(const ClassFile& file, const MethodInfo& method);
  ~FrameMap();

  // The limits of an analysis. A step is about one word of a state copied or merged; a class's methods share them.
  static constexpr int64_t kBaseSteps = int64_t{1} << 28;
  static constexpr int64_t kStepsPerByte = 4096;
  static constexpr int64_t kMaxWords = int64_t{4} << 20;  // 32 MiB for one method.
  // The index of the first method that goes past them. It analyzes only those that are large enough to.
  static std::optional<size_t> find_too_costly(const ClassFile& file);

  // A reachable instruction that control comes to other than by falling through: index 0, the target of a branch or a
  // switch, a handler, a subroutine, or the instruction after a jsr that returns.
  struct Block {
    Bci start;
    uint16_t stack_depth;  // In slots.
    bool is_handler : 1;
    bool is_loop_header : 1;  // Some branch or switch at or after it goes to it. A jsr does not count.
    bool follows_jsr : 1;
  };
  std::span<const Block> blocks() const { return blocks_; }  // In order of their starts.
  bool stack_holds_reference(const Block& block, int position) const;
  bool has_subroutines() const { return subroutines_ != nullptr; }
  bool uses_monitors() const { return uses_monitors_; }  // It has a monitorenter or a monitorexit.

  // Visits each slot that holds a reference just before the instruction at `bci` runs, looking no higher than
  // `stack_depth` on the operand stack. Inside a subroutine that can depend on who called it, so the analysis may
  // `read` slots that hold return addresses; a return address is the index of the instruction after the jsr.
  // Safe to call from several threads at once.
  void for_each_reference(Bci bci, int stack_depth, FunctionRef<Bci(FrameSlot slot)> read,
                          FunctionRef<void(FrameSlot slot)> visit) const;

  // Those that no instruction from `bci` on will read; none in a method that LocalLiveness does not support. If
  // `operands_are_lazy`, an operand may still stand for the local that it was loaded from, which then counts as read.
  LocalLiveness::Locals dead_locals(Bci bci, bool operands_are_lazy) const;

 private:
  class Analysis;
  struct Subroutines;

  FrameMap(const ClassFile& file, const MethodInfo& method);
  std::span<const uint64_t> references_at(size_t block) const;
  SlotState state_at(size_t block) const;
  // The state just before `bci`, or nothing if no frame can be there. `step` sees each instruction on the way.
  std::optional<SlotState> run_to(Bci bci, FunctionRef<void(Instruction, const SlotState& after)> step) const;
  const LocalLiveness& liveness() const;

  const ClassFile& file_;
  MethodInfo method_;
  bool uses_monitors_ = false;
  uint16_t words_per_block_;
  std::vector<Block> blocks_;
  std::vector<uint64_t> references_;                              // For each block, a bit a slot.
  std::unique_ptr<Subroutines> subroutines_;                      // Null unless the method has a jsr.
  mutable std::atomic<const LocalLiveness*> liveness_ = nullptr;  // Owned, and made on demand.
};

}  // namespace ijen
