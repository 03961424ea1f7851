#include "optimizer/backend/assigner.h"

#include <algorithm>

#include "base/backward.h"
#include "base/fatal.h"
#include "optimizer/backend/moves.h"

namespace ijen::mir {
namespace {

// How many phis a wish for a register is followed through.
constexpr int kLongestFlow = 4;

// Whether nothing needs the value once it has been copied to the instruction's fixed registers.
bool is_spent_by_copying(const Instruction& instruction, ValueId value) {
  const auto death = std::ranges::find(instruction.deaths, value, &Death::value);
  if (death == instruction.deaths.end() || death->is_in_site) return false;
  return std::ranges::none_of(instruction.operands,
                              [&](const Operand& operand) { return operand.value == value && !operand.is_fixed; });
}

// The input whose register the result should take over, or null.
const Operand* first_dying_input(const Instruction& instruction, const Operand& result) {
  for (const Operand& operand : instruction.operands) {
    if (operand.role == Role::Input && operand.is_last_use && bank_of(operand.kind) == bank_of(result.kind))
      return &operand;
  }
  return nullptr;
}

}  // namespace

Assigner::Assigner(Function& function, const ir::Layout& layout, const Liveness& liveness, const RegisterFile& file)
    : function_(function),
      layout_(layout),
      liveness_(liveness),
      file_(file),
      values_(function.values.size()),
      live_(function) {
  result_.blocks.resize(function.graph.blocks.size());
}

Assignment Assigner::run() {
  find_flows();
  for (const ir::Block* block : layout_.order) assign(*block);
  for (const ir::Block* block : layout_.order) spill_on_edges_to(*block);
  return std::move(result_);
}

// An input of a phi flows to that phi, and so does an input whose register it will take over. Of several phis, that of
// a loop counts, or else that of the most usual block.
void Assigner::find_flows() {
  for (const ir::Block* block : layout_.order) {
    for (const Phi& phi : function_[*block].phis) {
      for (const ValueId input : phi.inputs) {
        if (values_[input].flows_to == kNoValue) values_[input].flows_to = phi.value;
      }
      if (block->is_loop_header()) values_[phi.inputs[1]].flows_to = phi.value;
    }
  }
  for (const ir::Block* block : backward(function_.graph.blocks)) {
    for (const Instruction& instruction : backward(function_[*block].instructions)) {
      has_calls_ |= instruction.is_call();
      for (const Operand& result : instruction.operands) {
        if (result.role != Role::Result || values_[result.value].flows_to == kNoValue) continue;
        const Operand* input = first_dying_input(instruction, result);
        if (input != nullptr && values_[input->value].flows_to == kNoValue)
          values_[input->value].flows_to = values_[result.value].flows_to;
      }
    }
  }
}

void Assigner::assign(const ir::Block& block) {
  const std::span<Instruction> instructions = function_[block].instructions;
  outlooks_.assign(instructions.size() + 1, {});
  for (size_t i = instructions.size(); i-- > 0;) {
    outlooks_[i] = instructions[i].is_call() ? Outlook{.next_call = i} : outlooks_[i + 1];
    outlooks_[i].fixed |= instructions[i].fixed_registers();
  }

  block_ = &block;
  position_ = 0;
  fixed_soon_ = outlooks_[0].fixed;
  enter(block);
  for (size_t i = 0; i < instructions.size(); ++i) {
    fixed_soon_ = outlooks_[i].fixed;
    next_call_ = outlooks_[i].next_call ? std::optional(position_ + (*outlooks_[i].next_call - i)) : std::nullopt;
    assign(instructions[i]);
    position_ += Liveness::length_of(instructions[i]);
  }
  ends_of(block).exit = copy_registers();
}

void Assigner::assign(Instruction& instruction) {
  moves_.clear();
  locked_ = instruction.is_call() ? kAnyRegister : instruction.fixed_registers();
  if (locked_ != 0) clear_fixed_registers(instruction);
  if (instruction.loses_vectors) {
    for_each_register(occupied_, [this](Place reg) {
      if (is_vector_or_mask(function_.kind_of(holders_[reg]))) evict(reg);
    });
  }
  assign_inputs(instruction);
  for (Operand& operand : instruction.operands) {
    if (operand.is_fixed || (operand.role != Role::Temporary && operand.role != Role::ResultApart)) continue;
    operand.place = choose(make_room(registers_for(operand)), operand.value, operand.wish);
    locked_ |= bit_of(operand.place);
  }
  for (Operand& operand : instruction.operands) {
    if (!operand.is_fixed && operand.role == Role::Result) assign_result(instruction, operand);
  }
  if (instruction.site != nullptr) describe_site(*instruction.site);
  instruction.moves = function_.copy(moves_);
  finish(instruction);
}

// Copies the fixed inputs to their registers. At the same time, whatever is in a locked register and is still needed
// goes to a free one, or else to its slot.
void Assigner::clear_fixed_registers(const Instruction& instruction) {
  parallel_moves_.clear();
  for (const Operand& operand : instruction.operands) {
    if (operand.is_fixed && operand.is_input())
      parallel_moves_.push_back({operand.place, place_of(operand.value), operand.value});
  }
  for (const Death& death : instruction.deaths) {
    if (is_spent_by_copying(instruction, death.value)) release(death.value);
  }
  for_each_register(occupied_ & locked_, [this](Place reg) {
    const ValueId value = holders_[reg];
    const RegisterSet free = free_among(file_.registers_for(function_.kind_of(value)));
    if (free == 0 || function_.is_constant(value)) return evict(reg);
    const Place other = choose(free, value, values_[value].future.wish);
    const bool is_saved = has(saved_, reg);
    parallel_moves_.push_back({other, reg, value});
    unbind(reg);
    bind(value, other, is_saved);
  });
  append_in_sequence(parallel_moves_, function_, file_, moves_);
}

// Those that are in place are locked first, so that loading another does not evict them.
void Assigner::assign_inputs(Instruction& instruction) {
  for (Operand& operand : instruction.operands) {
    if (!operand.is_input() || operand.is_fixed || !has(operand.allowed, values_[operand.value].reg)) continue;
    operand.place = values_[operand.value].reg;
    locked_ |= bit_of(operand.place);
  }
  for (Operand& operand : instruction.operands) {
    if (operand.is_input() && operand.place == kNowhere) load(operand);
  }
}

void Assigner::load(Operand& input) {
  const Place from = place_of(input.value);
  if (has(input.allowed, from)) {
    input.place = from;
    locked_ |= bit_of(from);
    return;
  }
  if (input.may_be_in_slot && from == kOwnSlot) {
    const bool is_needed_again = !input.is_last_use && input.next_use - position_ < LiveValue::kFar;
    if (!is_needed_again || free_among(registers_for(input)) == 0) {
      input.place = kOwnSlot;
      return;
    }
  }
  const Place reg = choose(make_room(registers_for(input)), input.value, values_[input.value].future.wish);
  moves_.push_back({reg, from, input.value});
  const bool is_saved = !is_register(from) || has(saved_, from);
  if (is_register(from)) unbind(from);
  bind(input.value, reg, is_saved);
  input.place = reg;
  locked_ |= bit_of(reg);
}

void Assigner::assign_result(const Instruction& instruction, Operand& result) {
  RegisterSet spent = 0;
  for (const Death& death : instruction.deaths) {
    const bool is_read_later = death.is_in_site && instruction.site->form != Site::Form::Fault;
    if (!is_read_later && values_[death.value].reg != kNowhere) spent |= bit_of(values_[death.value].reg);
  }
  for (const Operand& other : instruction.operands) {
    if (other.role != Role::Input && is_register(other.place)) spent &= ~bit_of(other.place);
  }
  const RegisterSet allowed = registers_for(result);
  if (has(allowed & occupied_, result.wish) && can_leave_early(instruction, result.wish)) {
    evict(result.wish);
    spent |= bit_of(result.wish);
  }
  RegisterSet choices = (spent & allowed) | free_among(allowed);
  if (choices == 0) choices = make_room(allowed);
  const Operand* input = first_dying_input(instruction, result);
  result.place = choose(choices, result.value, result.wish, input != nullptr ? input->place : kNowhere);
  locked_ |= bit_of(result.place);
}

// Whether the register's value is only waiting for the next call in the block to spill it.
bool Assigner::can_leave_early(const Instruction& instruction, Place reg) const {
  if (has(instruction.fixed_registers(), reg) || !next_call_) return false;
  uint32_t next_use = values_[holders_[reg]].future.next_use;
  for (const Operand& operand : instruction.operands) {
    if (operand.place != reg) continue;
    if (operand.role != Role::Input || operand.is_last_use) return false;
    next_use = operand.next_use;
  }
  return next_use >= *next_call_ + LiveValue::kFar;
}

// The VM reads a vector or a mask only from its slot.
void Assigner::describe_site(Site& site) {
  holdings_.clear();
  for_each_register(occupied_, [&](Place reg) {
    const ValueId value = holders_[reg];
    if (is_vector_or_mask(function_.kind_of(value))) {
      if (site.form != Site::Form::Pause && std::ranges::find(site.values, value) == site.values.end()) return;
      if (site.form == Site::Form::Fault) return save(reg);
      function_.values[value].slot = kOwnSlot;
    }
    holdings_.push_back({value, reg, has(saved_, reg)});
  });
  site.registers = function_.copy(holdings_);
  if (!site.may_collect()) return;

  holdings_.clear();
  for (const ValueId value : live_) {
    if (function_.kind_of(value) != Kind::Reference) continue;
    const Place place = place_of(value);
    if (place != kNowhere) holdings_.push_back({value, place, has(saved_, place)});
  }
  site.references = function_.copy(holdings_);
}

void Assigner::finish(const Instruction& instruction) {
  for (const Death& death : instruction.deaths) release(death.value);
  for (const Operand& operand : instruction.operands) {
    if (operand.role == Role::Temporary || operand.is_last_use) continue;
    values_[operand.value].future = {operand.value, operand.next_use, operand.wish};
    if (operand.is_result()) bind(operand.value, operand.place, false);
  }
  locked_ = 0;
}

void Assigner::bind(ValueId value, Place reg, bool is_saved) {
  if (!live_.has(value)) live_.add(value);
  holders_[reg] = value;
  occupied_ |= bit_of(reg);
  if (is_saved) saved_ |= bit_of(reg);
  ValueState& state = values_[value];
  state.reg = state.last_register = reg;
  if (state.flows_to != kNoValue && values_[state.flows_to].last_register == kNowhere)
    values_[state.flows_to].last_register = reg;
}

void Assigner::unbind(Place reg) {
  values_[holders_[reg]].reg = kNowhere;
  occupied_ &= ~bit_of(reg);
  saved_ &= ~bit_of(reg);
}

void Assigner::release(ValueId value) {
  if (live_.has(value)) live_.remove(value);
  if (values_[value].reg != kNowhere) unbind(values_[value].reg);
}

void Assigner::save(Place reg) {
  if (has(saved_, reg)) return;
  saved_ |= bit_of(reg);
  function_.values[holders_[reg]].slot = kOwnSlot;
  result_.spills.push_back({holders_[reg], block_});
}

void Assigner::evict(Place reg) {
  save(reg);
  unbind(reg);
}

Place Assigner::place_of(ValueId value) const {
  if (values_[value].reg != kNowhere) return values_[value].reg;
  return function_.is_constant(value) ? kNowhere : kOwnSlot;
}

std::span<Holding> Assigner::copy_registers() {
  holdings_.clear();
  for_each_register(occupied_, [this](Place reg) { holdings_.push_back({holders_[reg], reg, has(saved_, reg)}); });
  return function_.copy(holdings_);
}

RegisterSet Assigner::registers_for(const Operand& operand) const {
  return file_.registers_for(operand.kind) & operand.allowed;
}

RegisterSet Assigner::make_room(RegisterSet registers) {
  if (free_among(registers) != 0) return free_among(registers);
  Place victim = kNowhere;
  uint64_t furthest = 0;
  for_each_register(registers & ~locked_, [&](Place reg) {
    // A value that needs no store counts as needed later than it is.
    const uint32_t next_use = std::max(values_[holders_[reg]].future.next_use, position_);
    const uint64_t distance = (uint64_t{next_use} - position_ + 1) * (has(saved_, reg) ? 3 : 2);
    if (distance <= furthest) return;
    victim = reg;
    furthest = distance;
  });
  require(victim != kNowhere, "an instruction needs too many registers");
  evict(victim);
  return bit_of(victim);
}

// Each of the preferences saves a move, and they are tried in the order of how surely they do.
Place Assigner::choose(RegisterSet choices, ValueId value, Place wish, Place of_input) const {
  if (has(choices, wish)) return wish;
  ValueId link = value;
  for (int step = 0; step < kLongestFlow && link != kNoValue; ++step) {
    const Holding* wanted = find_holding(ahead_, link);
    if (wanted != nullptr && has(choices, wanted->place)) return wanted->place;
    link = values_[link].flows_to;
  }
  if (value != kNoValue && values_[value].flows_to != kNoValue) {
    const Place of_phi = values_[values_[value].flows_to].last_register;
    if (has(choices, of_phi)) return of_phi;
  }
  if (has(choices, of_input)) return of_input;

  // Otherwise it keeps out of the way of the values that need certain registers.
  for (const RegisterSet avoided : {fixed_soon_, used_ahead_}) {
    if ((choices & ~avoided) != 0) choices &= ~avoided;
  }
  if (value != kNoValue && has(choices, values_[value].last_register)) return values_[value].last_register;
  return std::countr_zero(choices);
}

}  // namespace ijen::mir
