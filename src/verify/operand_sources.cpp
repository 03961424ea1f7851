#include "verify/operand_sources.h"

#include <algorithm>

#include "verify/slot_effect.h"

namespace ijen {

OperandSources::OperandSources(const ClassFile& file, const MethodInfo& method, Bci goal)
    : file_(file), states_(method.code_length) {
  const Bytes code = file.code(method);
  states_[0].emplace();
  for (int i = 0; i < file.handler_count(method); ++i) {
    std::optional<State>& caught = states_[file.handler(method, i).handler];
    if (!caught) caught.emplace().stack.push_back(kUnknown);
  }

  // Code laid out backwards takes a sweep for each block, so the sweeps are charged to the budget too.
  do {
    missed_a_state_ = false;
    slots_used_ += code.size() / 8;
    for (sweep_ = kFirstBci; const int length = checked_instruction_length(code, sweep_); sweep_ += length) {
      if (!states_[sweep_]) continue;
      if (sweep_ == goal || slots_used_ > kSlotBudget) return;
      const Instruction instruction(code.data(), sweep_);
      State state = *states_[sweep_];
      execute(instruction, state);
      if (!info(instruction.op()).has(OpInfo::kEnds)) flow_into(sweep_ + length, state);
      for_each_jump_target(instruction, [&](Bci target) { flow_into(target, state); });
    }
  } while (missed_a_state_);
}

void OperandSources::flow_into(Bci target, const State& state) {
  if (static_cast<size_t>(target) >= states_.size() || slots_used_ > kSlotBudget) return;
  slots_used_ += state.stack.size();
  std::optional<State>& known = states_[target];
  if (!known) {
    known = state;
    missed_a_state_ |= target < sweep_;
    return;
  }
  known->stored_locals |= state.stored_locals;
  for (size_t i = 0; i < known->stack.size(); ++i) {
    if (i >= state.stack.size() || known->stack[i] != state.stack[i]) known->stack[i] = kUnknown;
  }
}

void OperandSources::execute(Instruction instruction, State& state) const {
  std::vector<Bci>& stack = state.stack;
  const Op op = instruction.op();
  if (op == Op::checkcast) return;
  if (is_shuffle(op)) {
    const auto [pops, result] = shuffle_of(op);
    if (std::ssize(stack) < pops) return;
    Bci popped[SlotShuffle::kMaxPops] = {};
    std::copy(stack.end() - pops, stack.end(), popped);
    stack.resize(stack.size() - pops);
    for (const char position : result) stack.push_back(popped[position - '0']);
    return;
  }
  const SlotEffect effect = slot_effect(file_, instruction);
  for (int i = 0; is_local_store(op) && i < effect.pops; ++i) {
    if (const int local = instruction.local() + i; local < kTrackedLocals) state.stored_locals |= uint64_t{1} << local;
  }
  stack.resize(stack.size() - std::min<size_t>(effect.pops, stack.size()));
  stack.insert(stack.end(), effect.pushes, instruction.bci());
}

std::optional<Bci> OperandSources::source(Bci user, int depth) const {
  const std::optional<State>& state = states_[user];
  if (!state || depth >= std::ssize(state->stack)) return std::nullopt;
  const Bci source = state->stack[state->stack.size() - 1 - depth];
  return source == kUnknown ? std::nullopt : std::optional(source);
}

bool OperandSources::may_be_reassigned(Bci user, int local) const {
  const std::optional<State>& state = states_[user];
  return !state || local >= kTrackedLocals || (state->stored_locals >> local & 1) != 0;
}

}  // namespace ijen
