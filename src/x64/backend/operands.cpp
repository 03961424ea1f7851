#include "x64/backend/operands.h"

namespace ijen::x64 {

RegExp Memory::get() const {
  if (!base && !index) return thread_field(offset);
  if (!index) return base->r64() + offset;
  if (!base) return index->r64() * scale + offset;
  return base->r64() + index->r64() * scale + offset;
}

std::optional<Sum> as_scaled_sum(const ir::Node& node) {
  if (!node.is(ir::Op::Add)) return std::nullopt;
  for (const int side : {1, 0}) {
    const ir::Node& shift = *node[side];
    if (!shift.is_with_constant(ir::Op::Shl) || shift[1]->value < 1 || shift[1]->value > 3) continue;
    return Sum{.base = node[1 - side], .index = shift[0], .scale = 1 << shift[1]->value, .shift = &shift};
  }
  return std::nullopt;
}

std::optional<Reg> Source::reg() const {
  const Virtual* value = std::get_if<Virtual>(&from_);
  if (value == nullptr || !mir::is_register(value->place())) return std::nullopt;
  return value->reg();
}

bool Source::is_in(Virtual other) const {
  const Virtual* value = std::get_if<Virtual>(&from_);
  return value != nullptr && value->place() == other.place();
}

RegisterOrMemory Source::get() const {
  if (const std::optional<Reg> in_register = reg()) return RegisterOrMemory(*in_register);
  if (const Virtual* value = std::get_if<Virtual>(&from_))
    return RegisterOrMemory(slot_at(value->place(), value->kind()));
  if (const Literal* literal = std::get_if<Literal>(&from_)) return RegisterOrMemory(literal->get());
  const Loaded& loaded = *std::get_if<Loaded>(&from_);
  return RegisterOrMemory(Xbyak::AddressFrame(loaded.bits)[loaded.memory.get()]);
}

void copy_value(Assembler& as, Virtual to, const Source& from) {
  if (const std::optional<Reg> reg = from.reg()) return copy_register(as, to.kind(), to.reg(), *reg);
  const RegisterOrMemory memory = from.get();
  load_register(as, to.kind(), to.reg(), static_cast<const Operand&>(memory).getAddress());
}

std::optional<int32_t> immediate(const ir::Node* node) {
  if (!node->is_constant() || node->is_class || is_floating(node->type)) return std::nullopt;
  if (node->value != static_cast<int32_t>(node->value)) return std::nullopt;
  return node->value;
}

void move_address(Assembler& as, const Operand& to, const Class& klass) {
  as.mov(to, Meta(&klass).bits());
  as.note_address(Relocation::Kind::Class);
}

void move_address(Assembler& as, const Operand& to, const Method& method) {
  as.mov(to, Meta(&method).bits());
  as.note_address(Relocation::Kind::Method);
}

void compare_address(Assembler& as, const Operand& with, const Class& klass) {
  as.cmp(with, Meta(&klass).bits());
  as.note_address(Relocation::Kind::Class);
}

}  // namespace ijen::x64
