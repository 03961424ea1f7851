// What an instruction does to the operand stack, counted in slots. Safe on code that has not been verified.
#pragma once

#include <array>

#include "classfile/bytecodes.h"

namespace ijen {

struct SlotEffect {
  uint16_t pops = 0;
  uint8_t pushes = 0;
  bool pushes_reference = false;

  constexpr void push(BasicType type) {
    pushes = static_cast<uint8_t>(slot_count(type));
    pushes_reference = type == BasicType::Reference;
  }
};

// An instruction that only rearranges the stack. Each digit of `result` is one of the popped slots, '0' the deepest.
struct SlotShuffle {
  static constexpr int kMaxPops = 4;

  int pops;
  std::string_view result;
};

constexpr SlotShuffle shuffle_of(Op op) {
  constexpr SlotShuffle kShuffles[] = {{1, ""},     {2, ""},      {1, "00"},     {2, "101"}, {3, "2012"},
                                       {2, "0101"}, {3, "12012"}, {4, "230123"}, {2, "10"}};
  return kShuffles[op - Op::pop];
}

inline constexpr auto kFixedSlotEffects = [] {
  std::array<SlotEffect, kOpCount> effects{};
  for (int op = 0; op < kOpCount; ++op) {
    bool past_arrow = false;
    for (const char letter : OpInfo::kTable[op].effect) {
      if (letter == '>' || letter == '?') {
        past_arrow = true;
      } else if (past_arrow) {
        effects[op].push(basic_type_of(letter));
      } else {
        effects[op].pops += slot_count(basic_type_of(letter));
      }
    }
  }
  return effects;
}();

// For an instruction whose effect is "?" in the table of bytecodes.
SlotEffect operand_slot_effect(const ClassFile& file, Instruction instruction);

// Not for shuffles.
inline SlotEffect slot_effect(const ClassFile& file, Instruction instruction) {
  const Op op = instruction.op();
  return info(op).effect[0] == '?' ? operand_slot_effect(file, instruction) : kFixedSlotEffects[op - Op::nop];
}

// Visits the targets of a branch, a jsr or a switch. In unverified code they may be anywhere.
template <class Visit>
void for_each_jump_target(Instruction instruction, Visit visit) {
  const OpInfo& row = info(instruction.op());
  if (row.has(OpInfo::kBranches)) {
    visit(instruction.branch_target());
  } else if (row.format == OperandFormat::Switch) {
    visit(instruction.default_target());
    for (int i = 0; i < instruction.case_count(); ++i) visit(instruction.case_target(i));
  }
}

}  // namespace ijen
