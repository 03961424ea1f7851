// Which instruction pushed each slot of the operand stack, for the messages of null_message.h.
//
// The messages must match HotSpot's, so this is as approximate as they are. It sweeps the code in order and stops on
// coming to the instruction of interest, before any later back edge is seen; and a handler starts knowing nothing.
#pragma once

#include <optional>
#include <vector>

#include "classfile/bytecodes.h"

namespace ijen {

class OperandSources {
 public:
  OperandSources(const ClassFile& file, const MethodInfo& method, Bci goal);

  // The instruction that pushed the slot `depth` below the top of the stack at `user`, if all paths agree on one.
  std::optional<Bci> source(Bci user, int depth) const;
  // Whether the local variable may have been stored to on the way to `user`. iinc does not count.
  bool may_be_reassigned(Bci user, int local) const;

 private:
  static constexpr Bci kUnknown{-1};
  static constexpr int kTrackedLocals = 64;
  // Beyond this many slots in all, the message does without its cause.
  static constexpr size_t kSlotBudget = 1'000'000;

  struct State {
    std::vector<Bci> stack;
    uint64_t stored_locals = 0;
  };

  void flow_into(Bci target, const State& state);
  void execute(Instruction instruction, State& state) const;

  const ClassFile& file_;
  std::vector<std::optional<State>> states_;  // For each index in the code.
  size_t slots_used_ = 0;
  bool missed_a_state_ = false;  // The sweep gave a first state to an instruction that it had passed.
  Bci sweep_{0};
};

}  // namespace ijen
