// The part of the Assigner that decides what is in the registers where a block starts.
#include <algorithm>
#include <unordered_map>

#include "optimizer/backend/assigner.h"

namespace ijen::mir {
namespace {

// A loop that calls in this share of its iterations keeps its invariants in the frame.
constexpr double kOftenCalls = 0.4;
// At a merge a value keeps its register if the edges that must load it have at most this share of the runs. The first
// is for a value that is needed soon, and the second for one that would otherwise have to be stored.
constexpr double kMostLoadsIfNeeded = 0.6, kMostLoadsToSaveStore = 0.15;
constexpr int kMostBlocksAhead = 12;
// The value may yet be spilled or moved on its way there.
constexpr double kWeightOfBlockAhead = 0.6;

// What the usual paths through a loop ask of the registers.
class LoopUsage {
 public:
  LoopUsage(const ir::Loop& loop, const Function& function, const ir::Layout& layout, const Liveness& liveness) {
    for (const LiveValue& live : liveness.live_in(*loop.header)) weights_[live.value] = 0;
    double calls = 0;
    for (const ir::Block* block : loop.blocks) {
      if (!layout.is_usual_in(loop, *block)) continue;
      for (int bank = 0; bank < kBankCount; ++bank)
        pressure[bank] = std::max(pressure[bank], liveness.pressure(*block)[bank]);
      for (const Instruction& instruction : function[*block].instructions) {
        add_uses(instruction, block->frequency);
        if (instruction.is_call()) {
          calls += block->frequency;
        } else {
          fixed |= instruction.fixed_registers();
        }
      }
    }
    ever_calls = calls > 0;
    often_calls = calls >= kOftenCalls * loop.header->frequency;
  }

  // How often an instruction reads a value that is live at the header.
  double weight_of(ValueId value) const { return weights_.find(value)->second; }

  Pressure pressure = {};
  RegisterSet fixed = 0;  // By instructions other than calls.
  bool ever_calls;
  bool often_calls;

 private:
  void add_uses(const Instruction& instruction, double frequency) {
    for (const Operand& operand : instruction.operands) {
      if (!operand.is_input()) continue;
      const auto found = weights_.find(operand.value);
      // An instruction that reads the slot itself costs less than a load of its own would.
      if (found != weights_.end()) found->second += operand.may_be_in_slot ? frequency / 2 : frequency;
    }
  }

  std::unordered_map<ValueId, double> weights_;
};

const ir::Block& likeliest_of(std::span<ir::Block* const> blocks) {
  return **std::ranges::max_element(blocks, {}, &ir::Block::frequency);
}

}  // namespace

// A rare path finds the usual one that it joins, and a path through a loop finds the header.
void Assigner::look_ahead(const ir::Block& block) {
  const ir::Block* found = block.loop != nullptr ? block.loop->header : nullptr;
  const ir::Block* next = &block;
  for (int step = 0; step < kMostBlocksAhead && !next->successors.empty(); ++step) {
    next = &likeliest_of(next->successors);
    if (!ends_of(*next).is_decided) continue;
    found = next;
    break;
  }
  ahead_ = found != nullptr ? ends_of(*found).entry : std::span<const Holding>();
  used_ahead_ = 0;
  for (const Holding& holding : ahead_) used_ahead_ |= bit_of(holding.place);
}

void Assigner::enter(const ir::Block& block) {
  for_each_register(occupied_, [this](Place reg) { unbind(reg); });
  live_.clear();
  for (const LiveValue& live : liveness_.live_in(block)) {
    live_.add(live.value);
    values_[live.value].future = live;
  }
  look_ahead(block);
  if (block.is_loop_header()) {
    enter_loop(*block.loop);
  } else if (block.predecessors.size() == 1 && function_[block].phis.empty()) {
    enter_from(*block.predecessors[0], block);
  } else if (!block.predecessors.empty()) {
    enter_merge(block);
  }
  for (Phi& phi : function_[block].phis) {
    phi.place = place_of(phi.value);
    if (phi.place == kOwnSlot) function_.values[phi.value].slot = kOwnSlot;
  }
  ends_of(block).entry = copy_registers();
  ends_of(block).is_decided = true;
  if (block.is_loop_header()) look_ahead(block);
}

// A value has been spilled on every path if it had been by the end of the block's dominator.
void Assigner::bind_at_entry(const ir::Block& block, ValueId value, Place reg) {
  const Holding* above = find_holding(ends_of(*block.dominator).exit, value);
  bind(value, reg, !is_phi_of(block, value) && (above == nullptr || above->is_saved));
}

void Assigner::bind_anywhere(const ir::Block& block, std::span<const ValueId> values, RegisterSet avoided) {
  for (const ValueId value : values) {
    RegisterSet free = free_among(file_.registers_for(function_.kind_of(value)));
    if ((free & ~avoided) != 0) free &= ~avoided;
    if (free != 0) bind_at_entry(block, value, choose(free, value, values_[value].future.wish));
  }
}

// There can be no moves on such an edge, so all stays where it is.
void Assigner::enter_from(const ir::Block& predecessor, const ir::Block& block) {
  for (const Holding& holding : ends_of(predecessor).exit) {
    if (live_.has(holding.value)) bind_at_entry(block, holding.value, holding.place);
  }
}

bool Assigner::keeps_register_at_merge(const ir::Block& block, const Holding& holding) const {
  // A predecessor that is not decided yet is a rare one, which has probably made a call.
  double all = 0;
  double lacking = 0;
  for (const ir::Block* predecessor : block.predecessors) {
    all += predecessor->frequency;
    if (find_holding(ends_of(*predecessor).exit, holding.value) == nullptr) lacking += predecessor->frequency;
  }
  if (values_[holding.value].future.is_needed_soon()) return lacking <= kMostLoadsIfNeeded * all;
  if (!holding.is_saved || find_holding(ahead_, holding.value) != nullptr)
    return lacking <= kMostLoadsToSaveStore * all;
  return false;
}

// Each edge votes, by its frequency, for the register where it has the value or the phi's input. The block that lies
// ahead votes too. Gives nowhere if none of those registers is free.
Place Assigner::most_wanted_register(const ir::Block& block, ValueId value, const Phi* phi) {
  RegisterSet candidates = 0;
  auto vote = [&](const Holding* holding, double frequency) {
    if (holding == nullptr || has(occupied_, holding->place)) return;
    if (!has(candidates, holding->place)) votes_[holding->place] = 0;
    candidates |= bit_of(holding->place);
    votes_[holding->place] += frequency;
  };
  for (size_t i = 0; i < block.predecessors.size(); ++i) {
    const ir::Block& from = *block.predecessors[i];
    vote(find_holding(ends_of(from).exit, phi != nullptr ? phi->inputs[i] : value), from.frequency);
  }
  const Holding* wanted = find_holding(ahead_, phi != nullptr ? values_[value].flows_to : value);
  if (wanted != nullptr && has(file_.registers_for(function_.kind_of(value)), wanted->place))
    vote(wanted, kWeightOfBlockAhead * block.frequency);

  Place best = kNowhere;
  for_each_register(candidates, [&](Place reg) {
    if (best == kNowhere || votes_[reg] > votes_[best]) best = reg;
  });
  return best;
}

void Assigner::enter_merge(const ir::Block& block) {
  const ir::Block* model = nullptr;
  for (const ir::Block* predecessor : block.predecessors) {
    if (ends_of(*predecessor).is_decided && (model == nullptr || predecessor->frequency > model->frequency))
      model = predecessor;
  }
  std::vector<ValueId> displaced;
  auto take_register = [&](ValueId value, const Phi* phi) {
    const Place reg = most_wanted_register(block, value, phi);
    if (reg != kNowhere) {
      bind_at_entry(block, value, reg);
    } else {
      displaced.push_back(value);
    }
  };
  const std::span<const Holding> before = ends_of(*model).exit;
  for (const Holding& holding : before) {
    if (live_.has(holding.value) && keeps_register_at_merge(block, holding)) take_register(holding.value, nullptr);
  }
  for (const Phi& phi : function_[block].phis) {
    // One that is not needed soon waits in its slot, unless that would cost a store which it might never need.
    const Holding* input = find_holding(before, phi.inputs[block.index_of_predecessor(model)]);
    const bool is_unspilled = input != nullptr && !input->is_saved;
    if (!has_calls_ || values_[phi.value].future.is_needed_soon() || is_unspilled) take_register(phi.value, &phi);
  }
  bind_anywhere(block, displaced, 0);
}

void Assigner::enter_loop(const ir::Loop& loop) {
  const ir::Block& header = *loop.header;
  const LoopUsage usage(loop, function_, layout_, liveness_);
  const std::span<const Holding> before = ends_of(loop.preheader()).exit;

  // The lightest invariants make room for the values that the loop computes.
  std::vector<ValueId> invariants;
  std::array<RegisterSet, kBankCount> registers = {};
  for (const ValueId value : live_) {
    const Kind kind = function_.kind_of(value);
    registers[static_cast<int>(bank_of(kind))] |= file_.registers_for(kind);
    if (!is_phi_of(header, value)) invariants.push_back(value);
  }
  std::ranges::sort(invariants, {}, [&](ValueId value) { return std::pair(usage.weight_of(value), value); });
  Pressure excess = usage.pressure;
  for (int bank = 0; bank < kBankCount; ++bank) excess[bank] -= std::popcount(registers[bank] & ~usage.fixed) - 1;
  std::erase_if(invariants, [&](ValueId value) {
    int& too_many = excess[static_cast<int>(bank_of(function_.kind_of(value)))];
    --too_many;
    if (too_many >= 0 || usage.often_calls) return true;
    if (usage.weight_of(value) > 0) return false;
    // One that only passes through keeps its register if that saves a store.
    const Holding* holding = find_holding(before, value);
    return usage.ever_calls || holding == nullptr || holding->is_saved;
  });

  // Each stays in the register where it is if it can. The others take what is left, phis first and then by weight.
  std::vector<ValueId> displaced;
  auto stay_or_move = [&](ValueId value, ValueId on_entry) {
    const Holding* holding = find_holding(before, on_entry);
    if (holding != nullptr && !has(occupied_ | usage.fixed, holding->place)) {
      bind_at_entry(header, value, holding->place);
    } else {
      displaced.push_back(value);
    }
  };
  for (const ValueId value : invariants) stay_or_move(value, value);
  for (const Phi& phi : function_[header].phis) {
    const bool is_crowded = usage.often_calls || excess[static_cast<int>(bank_of(function_.kind_of(phi.value)))] > 0;
    if (!is_crowded || values_[phi.value].future.is_needed_soon()) stay_or_move(phi.value, phi.inputs[0]);
  }
  std::ranges::stable_sort(displaced, std::greater(),
                           [&](ValueId value) { return std::pair(is_phi_of(header, value), usage.weight_of(value)); });
  bind_anywhere(header, displaced, usage.fixed);
}

// What a predecessor has in a register, and the block expects in its slot, is spilled at the predecessor's end.
void Assigner::spill_on_edges_to(const ir::Block& block) {
  if (block.predecessors.size() == 1 && function_[block].phis.empty()) return;
  live_.clear();
  for (const LiveValue& live : liveness_.live_in(block)) {
    if (!is_phi_of(block, live.value)) live_.add(live.value);
  }
  for (const ir::Block* predecessor : block.predecessors) {
    for (const Holding& holding : ends_of(*predecessor).exit) {
      if (holding.is_saved || !live_.has(holding.value)) continue;
      if (find_holding(ends_of(block).entry, holding.value) != nullptr) continue;
      function_.values[holding.value].slot = kOwnSlot;
      result_.spills.push_back({holding.value, predecessor});
    }
  }
}

}  // namespace ijen::mir
