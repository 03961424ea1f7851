#include "optimizer/builder/append_chains.h"

#include "library/table.h"

namespace ijen::ir {
namespace {

using Bytecode = ijen::Op;

struct StackEffect {
  int popped = 0;  // In slots.
  int pushed = 0;
};

int slots_of(std::string_view type_letters) {
  int slots = 0;
  for (const char letter : type_letters) slots += letter == 'J' || letter == 'D' ? 2 : 1;
  return slots;
}

// Nothing for a jump, or for an instruction that is not usual in an argument.
std::optional<StackEffect> effect_in_argument(const ClassFile& file, Instruction instruction) {
  const Bytecode op = instruction.op();
  if (op == Bytecode::dup) return StackEffect{1, 2};
  if (is_ldc(op)) return StackEffect{0, op == Bytecode::ldc2_w ? 2 : 1};
  if (op == Bytecode::getstatic || op == Bytecode::getfield)
    return StackEffect{op == Bytecode::getfield ? 1 : 0, slot_count(file.use(instruction.pool_index()).type)};
  if (is_invocation(op)) {
    const PoolEntry::Use& use = file.use(instruction.pool_index());
    const bool has_receiver = op != Bytecode::invokestatic && op != Bytecode::invokedynamic;
    return StackEffect{use.argument_slots + (has_receiver ? 1 : 0), slot_count(use.type)};
  }
  const std::string_view effect = info(op).effect;
  const size_t arrow = effect.find('>');
  if (arrow == std::string_view::npos || info(op).has(OpInfo::kBranches | OpInfo::kEnds)) return std::nullopt;
  return StackEffect{slots_of(effect.substr(0, arrow)), slots_of(effect.substr(arrow + 1))};
}

// Of what is appended by a method with that descriptor, right after the instruction.
int likely_length(const ClassFile& file, std::string_view descriptor, Instruction before) {
  constexpr int kLongestInt = 11, kUsualText = 16;
  if (is_ldc(before.op()) && file.tag(before.pool_index()) == Tag::String)
    return static_cast<int>(file.text(before.pool_index()).text().size());
  if (descriptor.starts_with("(C)")) return 1;
  return descriptor.starts_with("(I)") ? kLongestInt : kUsualText;
}

}  // namespace

std::optional<int> likely_length_of_append_chain(const ClassFile& file, Bytes code, Bci constructor_call) {
  Instruction before(code.data(), constructor_call);
  int length = 0;
  int slots_above_builder = 0;
  while (checked_instruction_length(code, before.next()) != 0) {
    const Instruction instruction(code.data(), before.next());
    const std::optional<StackEffect> effect = effect_in_argument(file, instruction);
    if (!effect) return std::nullopt;
    if (effect->popped <= slots_above_builder) {
      slots_above_builder += effect->pushed - effect->popped;
    } else {
      if (instruction.op() != Bytecode::invokevirtual || effect->popped != slots_above_builder + 1) return std::nullopt;
      const MemberRef called = file.member(instruction.pool_index());
      if (called.name == known::name_of(KnownMethod::StringBuilder_toString)) return length;
      if (called.name != known::name_of(KnownMethod::StringBuilder_append_string)) return std::nullopt;
      length += likely_length(file, called.descriptor.text(), before);
      slots_above_builder = 0;
    }
    before = instruction;
  }
  return std::nullopt;
}

}  // namespace ijen::ir
