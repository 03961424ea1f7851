#include "optimizer/backend/machine_ir.h"

#include <fmt/format.h>

#include "base/fatal.h"
#include "optimizer/ir/spelling.h"

namespace ijen::mir {
namespace {

std::string text_of_place(Place place) {
  if (place == kNowhere) return "constant";
  return is_register(place) ? fmt::format("r{}", place) : fmt::format("[{}]", words_below_base(place));
}

std::string text_of_operand(const Operand& operand) {
  const std::string place = operand.place == kNowhere ? "" : ":" + text_of_place(operand.place);
  if (operand.role == Role::Temporary) return " temporary" + place;
  return fmt::format(" {}v{}{}", operand.is_result() ? "=>" : "", operand.value, place);
}

std::string text_of_instruction(const Instruction& instruction) {
  std::string text;
  for (const Move& move : instruction.moves) {
    text += fmt::format("    {} {} {} (v{})\n", text_of_place(move.to), move.is_swap ? "<->" : "<-",
                        text_of_place(move.from), move.value);
  }
  text +=
      fmt::format("  {}", instruction.origin != nullptr ? ir::kOpNames[static_cast<int>(instruction.origin->op)] : "?");
  for (const Operand& operand : instruction.operands) text += text_of_operand(operand);
  if (instruction.site != nullptr) text += fmt::format(" site({})", fmt::join(instruction.site->values, " "));
  return text + '\n';
}

}  // namespace

RegisterSet RegisterFile::registers_for(Kind kind) const {
  switch (bank_of(kind)) {
    case Bank::General: return general;
    case Bank::Mask: return masks;
    default: return is_vector_or_mask(kind) ? vectors : floating;
  }
}

const Holding* find_holding(std::span<const Holding> holdings, ValueId value) {
  for (const Holding& holding : holdings) {
    if (holding.value == value) return &holding;
  }
  return nullptr;
}

RegisterSet Instruction::fixed_registers() const {
  RegisterSet fixed = clobbers;
  for (const Operand& operand : operands) {
    if (operand.is_fixed) fixed |= bit_of(operand.place);
  }
  return fixed;
}

ValueId Function::new_value(Kind kind, const ir::Node* constant) {
  values.push_back({kind, constant});
  return values.size() - 1;
}

Place Function::place_at(const Site& site, ValueId value) const {
  const Holding* holding = is_vector_or_mask(kind_of(value)) ? nullptr : find_holding(site.registers, value);
  return holding != nullptr ? holding->place : values[value].slot;
}

Operand& Function::add_operand(const Operand& operand) {
  constexpr size_t kMostOperands = 16, kOperandsAtOnce = 256;
  if (operands_added_ == 0 && operand_room_.size() < kMostOperands) {
    void* room = memory_.allocate(kOperandsAtOnce * sizeof(Operand), alignof(Operand));
    operand_room_ = {static_cast<Operand*>(room), kOperandsAtOnce};
  }
  require(operands_added_ < kMostOperands, "an instruction has too many operands");
  return *std::construct_at(&operand_room_[operands_added_++], operand);
}

std::span<Operand> Function::take_operands() {
  const std::span<Operand> operands = operand_room_.first(operands_added_);
  operand_room_ = operand_room_.subspan(operands_added_);
  operands_added_ = 0;
  return operands;
}

void Function::set_contents(const ir::Block& block, std::span<const Phi> phis,
                            std::span<const Instruction> instructions) {
  blocks_[block.id] = {copy(phis), copy(instructions)};
  for (const Phi& phi : phis) values[phi.value].block = &block;
  for (const Instruction& instruction : instructions) {
    for (const Operand& operand : instruction.operands) {
      if (operand.is_result()) values[operand.value].block = &block;
    }
  }
}

std::string to_text(const Function& function) {
  std::string text;
  for (const ir::Block* block : function.graph.blocks) {
    text += fmt::format("b{}: {:.3g} ->", block->id, block->frequency);
    for (const ir::Block* successor : block->successors) text += fmt::format(" b{}", successor->id);
    text += '\n';
    for (const Phi& phi : function[*block].phis)
      text += fmt::format("  Phi =>v{}:{} v{}\n", phi.value, text_of_place(phi.place), fmt::join(phi.inputs, " v"));
    for (const Instruction& instruction : function[*block].instructions) text += text_of_instruction(instruction);
  }
  return text;
}

}  // namespace ijen::mir
