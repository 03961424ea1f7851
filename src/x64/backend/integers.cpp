// The instructions for arithmetic on ints and longs.
//
// Most of them overwrite their left operand. Each first copies that to its result, which costs nothing if the allocator
// has given them one register.
#include <bit>

#include "machine/cpu.h"
#include "x64/assembler/arithmetic.h"
#include "x64/backend/emitter.h"
#include "x64/backend/selections.h"

namespace ijen::x64 {
namespace {

// Nothing unless one lea would do the work of at least two instructions.
std::optional<Sum> match_sum(const Selector& s, const Node& node) {
  const std::optional<int32_t> offset = immediate(node[1]);
  if (offset && (!s.can_cover(node[0], Op::Add) || immediate(node[0]->input(1)))) return std::nullopt;
  const Node& terms = offset ? *node[0] : node;
  Sum sum{terms[0], terms[1]};
  if (const std::optional<Sum> scaled = as_scaled_sum(terms); scaled && s.can_cover(scaled->shift)) sum = *scaled;
  sum.offset = offset.value_or(0);
  return offset || sum.scale != 1 ? std::optional(sum) : std::nullopt;
}

void select_lea(Selector& s, const Node& node, const Sum& sum) {
  const Memory terms{s.use(sum.base), s.use(sum.index), sum.scale, sum.offset};
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) { as.lea(to.reg(), ptr[terms.get()]); });
}

void select_with_immediate(Selector& s, const Node& node, int32_t right) {
  const Source left = s.source(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=, op = node.op](Assembler& as) {
    const std::optional<Reg> in_register = left.reg();
    if (op == Op::Add && in_register && !left.is_in(to)) return as.lea(to.reg(), ptr[in_register->cvt64() + right]);
    copy_value(as, to, left);
    if (op == Op::Xor && right == -1) return as.not_(to.reg());
    write_integer_operation(as, op, to.reg(), right);
  });
}

void write_with_operand(Assembler& as, Op op, const Reg& to, const Operand& right) {
  if (op == Op::Mul) return as.imul(to, right);
  write_integer_operation(as, op, to, right);
}

// x & 255, x & 65535, and the low half of a long.
void select_zero_extension(Selector& s, const Node& node, int bits) {
  // An int that is widened only to lose its sign again is in its register already.
  const Node* input = node[0];
  if (input->is(Op::Convert) && input->input(0)->type == Type::Int) input = input->input(0);
  const Virtual from = s.use(input);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) {
    if (bits == 32) return as.mov(to.r32(), from.r32());
    as.movzx(to.r32(), from.r32().changeBit(bits));
  });
}

// x & ~y, x & (x - 1) and x & -x each have an instruction in BMI1. Gives whether `other` makes one of them.
bool select_bit_trick(Selector& s, const Node& node, const Node* x, const Node* other) {
  if (!s.can_cover(other)) return false;
  const bool has_minus_one = other->inputs.size() == 2 && other->input(1)->is_constant(-1);
  if (other->is(Op::Xor) && has_minus_one) {
    const Virtual inverted = s.use(other->input(0));
    const Source kept = s.source(x);
    const Virtual to = s.define(&node);
    s.emit([=](Assembler& as) { as.andn(as_general(to.reg()), as_general(inverted.reg()), kept.get()); });
    return true;
  }
  const bool clears_lowest = other->is(Op::Add) && has_minus_one;
  if ((!clears_lowest && !other->is(Op::Neg)) || other->input(0) != x) return false;
  const Source bits = s.anywhere(x);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) {
    if (clears_lowest) return as.blsr(as_general(to.reg()), bits.get());
    as.blsi(as_general(to.reg()), bits.get());
  });
  return true;
}

template <class Count>
void write_shift(Assembler& as, Op op, const Reg& to, const Count& count) {
  switch (op) {
    case Op::Shl: return as.shl(to, count);
    case Op::Shr: return as.sar(to, count);
    case Op::Ushr: return as.shr(to, count);
    default: return as.rol(to, count);
  }
}

void select_shift_by_constant(Selector& s, const Node& node, int count) {
  const Source from = s.source(node[0]);
  const Virtual to = s.define(&node);
  const int bits = bits_in(node.type);
  const bool has_rorx = cpu().has_bit_instructions;
  s.emit([=, op = node.op](Assembler& as) {
    if (op == Op::RotateLeft && has_rorx) return as.rorx(as_general(to.reg()), from.get(), (bits - count) % bits);
    const std::optional<Reg> in_register = from.reg();
    if (op == Op::Shl && count == 1 && in_register)
      return as.lea(to.reg(), ptr[in_register->cvt64() + in_register->cvt64()]);
    copy_value(as, to, from);
    write_shift(as, op, to.reg(), count);
  });
}

}  // namespace

void select_integer_operation(Selector& s, const Node& node) {
  if (const std::optional<int32_t> constant = immediate(node[1])) return select_with_immediate(s, node, *constant);

  const bool commutes = is_commutative(node.op);
  const bool swaps = commutes && s.can_fold(node[0]) && !s.can_fold(node[1]);
  const Node* second = node[swaps ? 0 : 1];
  const Source left = s.anywhere(node[swaps ? 1 : 0]);
  // If the operands commute, the result may as well overwrite the right one.
  const Source right = s.source(second, commutes && !s.can_fold(second) ? Role::Input : Role::LateInput);
  const Virtual to = s.define(&node);
  s.emit([=, op = node.op](Assembler& as) {
    if (right.is_in(to)) return write_with_operand(as, op, to.reg(), left.get());
    const std::optional<Reg> a = left.reg();
    const std::optional<Reg> b = right.reg();
    if (op == Op::Add && a && b && !left.is_in(to)) return as.lea(to.reg(), ptr[a->cvt64() + b->cvt64()]);
    copy_value(as, to, left);
    write_with_operand(as, op, to.reg(), right.get());
  });
}

// It covers no load, since it reads an operand twice and another thread might write in between.
void select_minimum_or_maximum(Selector& s, const Node& node) {
  const Source left = s.anywhere(node[0]);
  const Source right = s.anywhere(node[1]);
  const Virtual to = s.define(&node);
  s.emit([=, takes_other = node.is(Op::Min) ? Condition::Greater : Condition::Less](Assembler& as) {
    const bool has_right = right.is_in(to);
    if (!has_right) copy_value(as, to, left);
    const RegisterOrMemory other = (has_right ? left : right).get();
    as.cmp(to.reg(), other);
    as.move_if(takes_other, to.reg(), other);
  });
}

void select_addition(Selector& s, const Node& node) {
  if (const std::optional<Sum> sum = match_sum(s, node)) return select_lea(s, node, *sum);
  select_integer_operation(s, node);
}

void select_multiplication(Selector& s, const Node& node) {
  const std::optional<int32_t> constant = immediate(node[1]);
  if (!constant) return select_integer_operation(s, node);
  if (*constant == 3 || *constant == 5 || *constant == 9) return select_lea(s, node, {node[0], node[0], *constant - 1});
  // A shift and a subtraction take less time than a multiplication, and a hash code is a chain of these.
  if (*constant > 0 && std::has_single_bit(static_cast<uint32_t>(*constant) + 1)) {
    const Virtual factor = s.use_late(node[0]);
    const Virtual to = s.define(&node);
    return s.emit([=, count = std::countr_one(static_cast<uint32_t>(*constant))](Assembler& as) {
      copy_value(as, to, factor);
      as.shl(to.reg(), count);
      as.sub(to.reg(), factor.reg());
    });
  }
  const Source factor = s.source(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=, by = *constant](Assembler& as) { as.imul(to.reg(), factor.get(), by); });
}

void select_and(Selector& s, const Node& node) {
  for (const int bits : {8, 16, 32}) {
    if (node[1]->is_constant((int64_t{1} << bits) - 1)) return select_zero_extension(s, node, bits);
  }
  if (cpu().has_bit_instructions && !node[1]->is_constant()) {
    for (const int side : {0, 1}) {
      const bool has_matched = select_bit_trick(s, node, node[side], node[1 - side]);
      if (has_matched) return;
    }
  }
  select_integer_operation(s, node);
}

void select_high_product(Selector& s, const Node& node) {
  const bool swaps = node[1]->is_constant();
  s.use_in(node[swaps ? 1 : 0], rax);
  const Source factor = s.anywhere(node[swaps ? 0 : 1]);
  s.define_in(&node, rdx);
  s.emit([=, is_signed = node.is(Op::MulHigh)](Assembler& as) {
    if (is_signed) return as.imul(factor.get());
    as.mul(factor.get());
  });
}

void select_division(Selector& s, const Node& node) {
  s.use_in(node[0], rax);
  s.clobber(rdx);
  const Virtual divisor = s.use(node[1]);
  s.define_in(&node, node.is(Op::Rem) ? rdx : rax);
  s.emit([=](Assembler& as, Emitter& out) {
    const Reg by = divisor.reg();
    const Label done = as.new_label();
    if (divisor.kind() == Kind::Int64) {
      // Many processors divide 32 bits several times as fast as 64, and most longs are small.
      as.mov(rdx, rax);
      as.or_(rdx, by);
      as.shr(rdx, 32);
      const Skip large = as.skip_if(Condition::NotEqual);
      as.div(by.cvt32());
      as.jump(done);
      as.land(large);
    }
    // The processor faults if dividing by -1 overflows.
    as.cmp(by, -1);
    as.jump_if(Condition::Equal, out.defer([&as, by, done] {
      as.neg(like(by, rax));
      as.xor_(edx, edx);
      as.jump(done);
    }));
    divide_signed(as, by);
    as.bind(done);
  });
}

void select_shift(Selector& s, const Node& node) {
  if (const std::optional<int32_t> count = immediate(node[1]))
    return select_shift_by_constant(s, node, *count & (bits_in(node.type) - 1));
  if (!cpu().has_bit_instructions || node.is(Op::RotateLeft)) {
    s.use_in(node[1], rcx);
    const Source from = s.anywhere(node[0]);
    const Virtual to = s.define(&node);
    return s.emit([=, op = node.op](Assembler& as) {
      copy_value(as, to, from);
      write_shift(as, op, to.reg(), cl);
    });
  }
  const Source from = s.source(node[0]);
  const Virtual count = s.use(node[1]);
  const Virtual result = s.define(&node);
  s.emit([=, op = node.op](Assembler& as) {
    const Xbyak::Reg32e to = as_general(result.reg());
    const Xbyak::Reg32e by = as_general(like(to, count.reg()));
    if (op == Op::Shl) return as.shlx(to, from.get(), by);
    if (op == Op::Shr) return as.sarx(to, from.get(), by);
    as.shrx(to, from.get(), by);
  });
}

void select_unary_on_integer(Selector& s, const Node& node) {
  const Source from = s.source(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=, op = node.op](Assembler& as) {
    copy_value(as, to, from);
    if (op == Op::Neg) return as.neg(to.reg());
    as.bswap(as_general(to.reg()));
  });
}

void select_bit_count(Selector& s, const Node& node) {
  const Source from = s.source(node[0]);
  const Virtual result = s.define(&node);
  s.emit([=, op = node.op, bits = bits_in(node[0]->type)](Assembler& as) {
    const Reg to = result.reg().changeBit(bits);
    if (op == Op::BitCount) return as.popcnt(to, from.get());
    if (op == Op::LeadingZeros) return as.lzcnt(to, from.get());
    as.tzcnt(to, from.get());
  });
}

void select_masked_move(Selector& s, const Node& node) {
  const Virtual bits = s.use(node[0]);
  const Source mask = s.source(node[1]);
  const Virtual to = s.define(&node);
  s.emit([=, op = node.op](Assembler& as) {
    if (op == Op::CompressBits) return as.pext(as_general(to.reg()), as_general(bits.reg()), mask.get());
    as.pdep(as_general(to.reg()), as_general(bits.reg()), mask.get());
  });
}

void select_integer_conversion(Selector& s, const Node& node) {
  if (node.type == Type::Long) {
    const Source from = s.source(node[0]);
    const Virtual to = s.define(&node);
    return s.emit([=](Assembler& as) { as.movsxd(to.r64(), from.get()); });
  }
  const Virtual from = s.use(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) { as.mov(to.r32(), from.r32()); });
}

void select_narrowing(Selector& s, const Node& node) {
  const Virtual from = s.use(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=, type = node.memory_type](Assembler& as) {
    const Reg low_part = from.r32().changeBit(8 * static_cast<int>(size_in_bytes(type)));
    if (type == BasicType::Char) return as.movzx(to.r32(), low_part);
    as.movsx(to.r32(), low_part);
  });
}

}  // namespace ijen::x64
