// How the baseline compiler answers a template's questions about an instruction's operands.
#include "baseline/compiler.h"

namespace ijen::codegen {

void BaselineCompiler::push_immediate(Op /*op*/) { stack.push_constant(Kind::Int, instruction().immediate()); }
void BaselineCompiler::push_local(Op /*op*/, Kind kind) { stack.push_local(kind, instruction().local()); }

Address BaselineCompiler::local_to_write(Op /*op*/, Kind kind) {
  const FrameSlot local = instruction().local();
  stack.detach_from_local(local);
  if (is_wide(kind)) stack.detach_from_local(local + 1);
  return address_of_local(local);
}

void BaselineCompiler::increment_local() {
  as.add(I32, local_to_write(Op::iinc, Kind::Int), instruction().increment());
}
void BaselineCompiler::load_array_type(Register to) { as.move(I32, to, instruction().byte(1)); }
void BaselineCompiler::drop_dimensions() { stack.drop(instruction().byte(3)); }

// Of the class's Slot that the instruction is linked through.
uint32_t BaselineCompiler::slot_number() const {
  return instruction().op() == Op::invokedynamic ? file_.call_site_slot(method_, bci_) : use().number;
}

// The code has a copy of the word among its cells. Instructions that use the same word in the same way share it.
Address BaselineCompiler::link_word(Link link) {
  const Op op = instruction().op();
  const bool is_static_field = op == Op::getstatic || op == Op::putstatic;
  const bool is_static = is_static_field || op == Op::invokestatic;
  const uint32_t offset_among_slots = slot_number() * sizeof(Slot) + static_cast<uint32_t>(link);
  const uint32_t key = offset_among_slots << 1 | (is_static ? 1 : 0);
  // A static field has a second cell, for its holder. As in a FieldSlot, that follows `get` and comes before `put`.
  const auto [cell, is_new] = link_cells_.try_emplace(key, word_count_ + (op == Op::putstatic ? 1 : 0));
  if (is_new) word_count_ += is_static_field ? 2 : 1;
  return cell_at(static_cast<int>(cell->second));
}

// The class file tells only of its own fields.
Certainty BaselineCompiler::field_is_volatile() {
  const MemberRef field = file_.member(instruction().pool_index());
  const int index = field.holder == file_.this_class() ? file_.find_field(field.name, field.descriptor) : -1;
  if (index < 0) return Certainty::Unknown;
  return (file_.fields()[index].flags & acc::kVolatile) != 0 ? Certainty::Yes : Certainty::No;
}

void BaselineCompiler::for_field_type(FunctionRef<void(BasicType)> write) { write(use().type); }
void BaselineCompiler::for_int_result_type(FunctionRef<void(BasicType)> write) { write(method_.result); }

void BaselineCompiler::for_constant(Op /*op*/, FunctionRef<void(ConstantKind, BasicType)> write) {
  const Tag tag = file_.tag(instruction().pool_index());
  const BasicType type = use().type;
  if (tag == Tag::Class) return write(ConstantKind::Class, BasicType::Reference);
  if (type == BasicType::Reference) return write(ConstantKind::Object, type);
  write(tag == Tag::Dynamic ? ConstantKind::Computed : ConstantKind::Number, type);
}

void BaselineCompiler::push_number(BasicType type) {
  stack.push_constant(kind_of(type), static_cast<int64_t>(file_.number_bits(instruction().pool_index())));
}

// Into kScratchA, from the constants of the version of the class that this code belongs to.
void BaselineCompiler::load_constant(uint32_t number) {
  as.load(kMeta, kScratchA, cell_at(kVersionCell));
  as.load(kReference, kScratchA, kScratchA + offsetof(Class, constants));
  const Address element = as.start_of(kScratchA, kScratchA) + Array::element_offset(BasicType::Reference, number);
  as.load(kReference, kScratchA, element, Order::Acquire);
  as.after_reference_read(kScratchA);
}

void BaselineCompiler::load_constant_object(Label /*ask_vm*/) { load_constant(use().number); }

}  // namespace ijen::codegen
