// The instructions that set the flags for a test, and those that make a value of the flags.
//
// Every test ends in one condition of the flags, so that a guard, a branch and a conditional move can all use it.
#include "base/fatal.h"
#include "x64/assembler/arithmetic.h"
#include "x64/assembler/sequences.h"
#include "x64/backend/emitter.h"
#include "x64/backend/selections.h"

namespace ijen::x64 {
namespace {

using ir::Relation;

// Of two integers, or of a test of subtypes that leaves "equal" for yes.
Condition condition_for(Relation relation) {
  switch (relation) {
    case Relation::Eq:
    case Relation::Subtype: return Condition::Equal;
    case Relation::Ne:
    case Relation::NotSubtype: return Condition::NotEqual;
    case Relation::Lt: return Condition::Less;
    case Relation::Ge: return Condition::GreaterOrEqual;
    case Relation::Gt: return Condition::Greater;
    case Relation::Le: return Condition::LessOrEqual;
    case Relation::Below: return Condition::Below;
    case Relation::NotBelow: return Condition::AboveOrEqual;
    case Relation::Above: return Condition::Above;
    case Relation::NotAbove: return Condition::BelowOrEqual;
  }
  fatal("a relation has no condition");
}

// An operand of a comparison. That changes only the flags, so it can also stand for the load's null check.
struct Compared {
  Source source;
  const mir::Site* fault = nullptr;
};

bool can_compare_in_memory(const Selector& s, const Node* node) {
  return s.can_cover_load(node) && 8 * static_cast<int>(size_in_bytes(node->memory_type)) == bits_in(node->type);
}

Compared compare_in_memory(Selector& s, const Node* load, int bits) {
  const Source memory(s.address_of(*load), bits);
  return {memory, s.cover_load(load)};
}

Compared compared(Selector& s, const Node* node) {
  if (can_compare_in_memory(s, node)) return compare_in_memory(s, node, bits_in(node->type));
  return {s.anywhere(node)};
}

void select_bit_test(Selector& s, const Node* node, int32_t mask) {
  const bool is_in_low_byte = mask > 0 && mask <= UINT8_MAX;
  const Compared bits = is_in_low_byte && s.can_cover_load(node) ? compare_in_memory(s, node, 8) : compared(s, node);
  s.emit([=](Assembler& as, Emitter& out) {
    out.may_fault(bits.fault);
    const std::optional<Reg> in_register = bits.source.reg();
    if (in_register && is_in_low_byte) return as.test(in_register->cvt8(), mask);
    as.test(bits.source.get(), mask);
  });
}

void select_common_bits_test(Selector& s, const Node& conjunction) {
  const Virtual left = s.use(conjunction[0]);
  const Source right = s.anywhere(conjunction[1]);
  s.emit([=](Assembler& as) { as.test(right.get(), left.reg()); });
}

void select_comparison_with_immediate(Selector& s, Relation relation, const Node* node, int32_t constant) {
  if (is_equality(relation) && constant == 0 && s.can_cover(node, Op::And)) {
    if (const std::optional<int32_t> mask = immediate(node->input(1))) return select_bit_test(s, node->input(0), *mask);
    return select_common_bits_test(s, *node);
  }
  // Such a number is the same in a byte, with or without a sign.
  const bool is_of_bytes = is_equality(relation) && constant >= 0 && constant <= INT8_MAX && s.can_cover_load(node) &&
                           size_in_bytes(node->memory_type) == 1;
  const bool is_of_null = node->type == ir::Type::Ref && constant == 0 && s.can_cover_load_in_null_test(node);
  const Compared left =
      is_of_bytes || is_of_null ? compare_in_memory(s, node, is_of_bytes ? 8 : 32) : compared(s, node);
  s.emit([=](Assembler& as, Emitter& out) {
    out.may_fault(left.fault);
    const std::optional<Reg> in_register = left.source.reg();
    if (in_register && constant == 0) return as.test(*in_register, *in_register);
    as.cmp(left.source.get(), constant);
  });
}

Condition select_integer_test(Selector& s, Relation relation, const Node* a, const Node* b) {
  auto is_constant = [](const Node* node) { return node->effect() == ir::Effect::Floats; };
  const bool prefers_memory = can_compare_in_memory(s, a) && !can_compare_in_memory(s, b);
  if (!is_constant(b) && (is_constant(a) || prefers_memory)) {
    relation = mirrored(relation);
    std::swap(a, b);
  }
  if (const std::optional<int32_t> constant = immediate(b)) {
    select_comparison_with_immediate(s, relation, a, *constant);
  } else if (b->is_class) {
    const Compared left = compared(s, a);
    s.emit([=](Assembler& as, Emitter& out) {
      out.may_fault(left.fault);
      compare_address(as, left.source.get(), class_of_constant(b));
    });
  } else {
    const Virtual left = s.use(a);
    const Compared right = compared(s, b);
    s.emit([=](Assembler& as, Emitter& out) {
      out.may_fault(right.fault);
      as.cmp(left.reg(), right.source.get());
    });
  }
  return condition_for(relation);
}

// The processor's answer for NaN is "equal" and "below" at once, with parity.
Condition select_floating_test(Selector& s, ir::Test test, const Node* a, const Node* b) {
  // "Above" is false for NaN. So an order is asked with its larger side first, and one that should hold for NaN is the
  // denial of its opposite.
  const bool is_order = !is_equality(test.relation);
  const bool is_denied = is_order && test.if_unordered;
  if (is_denied) test = !test;
  if (test.relation == Relation::Lt || test.relation == Relation::Le) {
    test = test.swapped();
    std::swap(a, b);
  }
  const bool nan_is_unequal = !is_order && (test.relation == Relation::Eq) != test.if_unordered;
  const Virtual left = s.use(a);
  const Source right = s.source(b);
  s.emit([=](Assembler& as, Emitter& out) {
    compare_floating(as, left.kind() == Kind::Float, left.xmm(), right.get());
    if (!nan_is_unequal) return;
    const Label done = as.new_label();
    as.jump_if(Condition::Parity, out.defer([&as, done] {
      as.test(rsp, rsp);  // It is not zero.
      as.jump(done);
    }));
    as.bind(done);
  });
  if (!is_order) return condition_for(test.relation);
  const Condition condition = test.relation == Relation::Gt ? Condition::Above : Condition::AboveOrEqual;
  return is_denied ? opposite(condition) : condition;
}

// The wanted type is an interface, or a class that is too deep for the display.
void select_secondary_test(Selector& s, const Node* sub, const Class& wanted) {
  const Virtual klass = s.use(sub);
  const Virtual entry = s.temporary(Kind::Int32);
  s.emit([=, &wanted](Assembler& as, Emitter& out) {
    const Label done = as.new_near_label();
    if (!wanted.is_interface()) {
      compare_address(as, klass.r32(), wanted);
      as.jump_if(Condition::Equal, done);
    }
    find_secondary(as, klass.r64(), entry.r64(), wanted, out.deferrer());
    as.bind(done);
  });
}

// As in check_subtype(), an offset of 0 reads something that is no class.
void select_general_subtype_test(Selector& s, const Node& node) {
  const Virtual sub = s.use(node[0]);
  const Virtual super = s.use(node[1]);
  const Virtual offset = s.temporary(Kind::Int32);
  s.lose_vectors();
  s.emit([=](Assembler& as, Emitter& out) {
    const Label done = as.new_label();
    as.mov(offset.r32(), dword[super.r64() + offsetof(Class, check_offset)]);
    as.cmp(super.r32(), dword[sub.r64() + offset.r64()]);
    as.jump_if(Condition::NotEqual, out.defer([=, &as] {
      as.test(offset.r32(), offset.r32());
      as.jump_if(Condition::NotEqual, done);
      find_secondary(as, sub.r64(), offset.r64(), super.r32());
      as.jump_if(Condition::Equal, done);
      const Reg64 changed[] = {rax, rbx, rcx, rdx};
      push_all(as, changed);
      as.push(super.r64());
      as.mov(eax, sub.r32());
      as.pop(rbx);
      as.call_stub(Stub::IsSecondarySubtype);
      pop_all(as, changed);
      as.jump(done);
    }));
    as.bind(done);
  });
}

void select_subtype_test(Selector& s, const Node& node) {
  const Class* known = node[1]->is_constant() ? &class_of_constant(node[1]) : nullptr;
  if (known != nullptr && known->check_offset == 0 && !known->is_array())
    return select_secondary_test(s, node[0], *known);
  if (known == nullptr || known->check_offset == 0) return select_general_subtype_test(s, node);
  const Virtual sub = s.use(node[0]);
  s.emit([=](Assembler& as) { compare_address(as, dword[sub.r64() + known->check_offset], *known); });
}

}  // namespace

Condition select_test(Selector& s, const Node& node) {
  if (is_floating(node[0]->type)) return select_floating_test(s, node.test, node[0], node[1]);
  if (is_subtyping(node.test.relation)) {
    select_subtype_test(s, node);
  } else if (node.value != 0) {
    select_bit_test(s, node[0], static_cast<int32_t>(node.value));
  } else {
    return select_integer_test(s, node.test.relation, node[0], node[1]);
  }
  return condition_for(node.test.relation);
}

void select_choice(Selector& s, const Node& node) {
  const Condition holds = select_test(s, node);
  s.read_flags();
  const bool gives_truth = immediate(node[2]) == 1 && immediate(node[3]) == 0;
  const bool gives_falsity = immediate(node[2]) == 0 && immediate(node[3]) == 1;
  if (gives_truth || gives_falsity) {
    const Virtual to = s.define(&node);
    return s.emit([=](Assembler& as) {
      as.set_if(gives_truth ? holds : opposite(holds), to.r32().cvt8());
      as.movzx(to.r32(), to.r32().cvt8());
    });
  }
  const Source if_so = s.anywhere(node[2]);
  const Source if_not = s.anywhere(node[3]);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) {
    if (if_so.is_in(to)) return as.move_if(opposite(holds), to.reg(), if_not.get());
    copy_value(as, to, if_not);
    as.move_if(holds, to.reg(), if_so.get());
  });
}

void select_ordering(Selector& s, const Node& node) {
  // The processor counts NaN as below. Where it should count as above, the question is asked the other way round.
  const bool is_of_integers = !is_floating(node[0]->type);
  const bool is_reversed = !is_of_integers && node.value > 0;
  s.clobber(rax);
  const Virtual left = s.use(node[is_reversed ? 1 : 0]);
  const Source right = s.source(node[is_reversed ? 0 : 1]);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) {
    if (is_of_integers) {
      as.cmp(left.reg(), right.get());
      return order_of_integers(as, to.reg(), to.r32().cvt8());
    }
    compare_floating(as, left.kind() == Kind::Float, left.xmm(), right.get());
    order_of_floating(as, to.reg(), is_reversed);
  });
}

}  // namespace ijen::x64
