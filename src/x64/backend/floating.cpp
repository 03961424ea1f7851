// The instructions for floats and doubles.
//
// With AVX they have three operands. Without it they overwrite the left one, which is first copied to the result.
#include <array>
#include <bit>

#include "machine/cpu.h"
#include "x64/assembler/arithmetic.h"
#include "x64/backend/emitter.h"
#include "x64/backend/selections.h"

namespace ijen::x64 {
namespace {

codegen::Operation floating_operation_of(Op op) {
  switch (op) {
    case Op::Add: return codegen::Operation::Add;
    case Op::Sub: return codegen::Operation::Subtract;
    case Op::Mul: return codegen::Operation::Multiply;
    case Op::Div: return codegen::Operation::Divide;
    default: return codegen::Operation::Remainder;
  }
}

void write_with_avx(Assembler& as, Op op, bool is_single, const Xmm& to, const Xmm& left, const Operand& right) {
  using Instruction = void (Assembler::*)(const Xmm&, const Operand&, const Operand&);
  auto write = [&](Instruction for_float, Instruction for_double) {
    const Instruction instruction = is_single ? for_float : for_double;
    (as.*instruction)(to, left, right);
  };
  switch (op) {
    case Op::Add: return write(&Assembler::vaddss, &Assembler::vaddsd);
    case Op::Sub: return write(&Assembler::vsubss, &Assembler::vsubsd);
    case Op::Mul: return write(&Assembler::vmulss, &Assembler::vmulsd);
    default: return write(&Assembler::vdivss, &Assembler::vdivsd);
  }
}

void compare_floating_registers(Assembler& as, bool is_single, const Xmm& a, const Xmm& b) {
  if (as.uses_avx()) return is_single ? as.vucomiss(a, b) : as.vucomisd(a, b);
  return is_single ? as.ucomiss(a, b) : as.ucomisd(a, b);
}

// They differ at most in the sign of a zero, which the lesser one has.
void merge_equal_numbers(Assembler& as, bool is_least, const Xmm& to, const Xmm& other) {
  if (as.uses_avx()) return is_least ? as.vorps(to, to, other) : as.vandps(to, to, other);
  return is_least ? as.orps(to, other) : as.andps(to, other);
}

void choose_extreme(Assembler& as, bool is_least, bool is_single, const Xmm& to, const Xmm& other) {
  if (as.uses_avx() && is_least) return is_single ? as.vminss(to, to, other) : as.vminsd(to, to, other);
  if (as.uses_avx()) return is_single ? as.vmaxss(to, to, other) : as.vmaxsd(to, to, other);
  if (is_least) return is_single ? as.minss(to, other) : as.minsd(to, other);
  return is_single ? as.maxss(to, other) : as.maxsd(to, other);
}

// For the instructions that work on a floating-point number's bits, which read 16 bytes.
Literal literal_of_bits(Selector& s, uint64_t bits) {
  const std::array<uint64_t, 2> words = {bits, 0};
  return s.literal(std::bit_cast<std::array<uint8_t, sizeof words>>(words));
}

uint64_t sign_bit_of(Type type) { return uint64_t{1} << (bits_in(type) - 1); }

// Takes from `rest` the divisor in xmm1 times their truncated quotient, and rounds only the difference. Changes xmm0.
void subtract_whole_multiple(Assembler& as, bool is_single, const Xmm& rest) {
  constexpr int kTowardZero = 3;
  if (is_single) {
    as.vdivss(xmm0, rest, xmm1);
    as.vroundss(xmm0, xmm0, xmm0, kTowardZero);
    as.vfnmadd231ss(rest, xmm0, xmm1);
  } else {
    as.vdivsd(xmm0, rest, xmm1);
    as.vroundsd(xmm0, xmm0, xmm0, kTowardZero);
    as.vfnmadd231sd(rest, xmm0, xmm1);
  }
}

// A difference that is from zero to just below the divisor is the remainder of the magnitudes, and is exact. Any other
// comes from a quotient that was rounded or from a special value, and the stub starts again.
void select_fused_remainder(Selector& s, const Node& node) {
  const Literal sign = literal_of_bits(s, sign_bit_of(node.type));
  const Literal magnitude = literal_of_bits(s, sign_bit_of(node.type) - 1);
  s.clobber(rax);
  const Virtual dividend = s.use_late(node[0]);
  const Virtual divisor = s.use_late(node[1]);
  const Virtual to = s.define(&node);
  s.emit([=, is_single = node.type == Type::Float](Assembler& as, Emitter& out) {
    const Label done = as.new_label();
    const Label by_stub = out.defer([=, &as] {
      copy_value(as, to, dividend);
      compute_floating(as, codegen::Operation::Remainder, is_single, to.xmm(), divisor.xmm());
      as.jump(done);
    });
    as.vandps(to.xmm(), dividend.xmm(), magnitude.get());
    as.vandps(xmm1, divisor.xmm(), magnitude.get());
    subtract_whole_multiple(as, is_single, to.xmm());
    compare_floating(as, is_single, to.xmm(), xmm1);
    as.jump_if(Condition::AboveOrEqual, by_stub);
    clear_floating(as, xmm0);
    compare_floating(as, is_single, to.xmm(), xmm0);
    as.jump_if(Condition::Below, by_stub);  // Also for NaN.
    as.vandps(xmm0, dividend.xmm(), sign.get());
    as.vorps(to.xmm(), to.xmm(), xmm0);
    as.bind(done);
  });
}

}  // namespace

void select_floating_operation(Selector& s, const Node& node) {
  if (node.is(Op::Rem) && cpu().has_vectors) return select_fused_remainder(s, node);
  const bool has_three_operands = cpu().has_vectors;
  const bool swaps = is_commutative(node.op) && (s.can_fold(node[0]) || node[0]->is_constant());
  if (node.is(Op::Rem)) s.clobber(rax);
  const Virtual left = s.use(node[swaps ? 1 : 0]);
  const Source right = s.source(node[swaps ? 0 : 1], has_three_operands ? Role::Input : Role::LateInput);
  const Virtual to = s.define(&node);
  s.emit([=, op = node.op, is_single = node.type == Type::Float](Assembler& as) {
    if (has_three_operands) return write_with_avx(as, op, is_single, to.xmm(), left.xmm(), right.get());
    copy_value(as, to, left);
    compute_floating(as, floating_operation_of(op), is_single, to.xmm(), right.get());
  });
}

// The processor's minimum and maximum are Java's, except for NaN and for two zeroes. Both of those compare as equal.
void select_floating_extreme(Selector& s, const Node& node) {
  const Virtual a = s.use(node[0]);
  const Virtual b = s.use_late(node[1]);
  const Virtual to = s.define(&node);
  s.emit([=, is_least = node.is(Op::Min), is_single = node.type == Type::Float](Assembler& as, Emitter& out) {
    const Label done = as.new_label();
    const Label if_equal = out.defer([=, &as] {
      const Skip if_nan = as.skip_if(Condition::Parity);
      merge_equal_numbers(as, is_least, to.xmm(), b.xmm());
      as.jump(done);
      as.land(if_nan);
      compare_floating_registers(as, is_single, to.xmm(), to.xmm());
      as.jump_if(Condition::Parity, done);
      copy_value(as, to, b);
      as.jump(done);
    });
    copy_value(as, to, a);
    compare_floating_registers(as, is_single, a.xmm(), b.xmm());
    as.jump_if(Condition::Equal, if_equal);
    choose_extreme(as, is_least, is_single, to.xmm(), b.xmm());
    as.bind(done);
  });
}

// Neg flips the sign bit, and Abs clears it.
void select_sign_change(Selector& s, const Node& node) {
  const bool negates = node.is(Op::Neg);
  const uint64_t sign = sign_bit_of(node.type);
  const Literal mask = literal_of_bits(s, negates ? sign : sign - 1);
  const Virtual from = s.use(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) {
    if (as.uses_avx()) {
      if (negates) return as.vxorps(to.xmm(), from.xmm(), mask.get());
      return as.vandps(to.xmm(), from.xmm(), mask.get());
    }
    copy_value(as, to, from);
    if (negates) return as.xorps(to.xmm(), mask.get());
    as.andps(to.xmm(), mask.get());
  });
}

// These keep the rest of a register, which is taken from the input so that they wait for nothing else.
void select_root_or_rounding(Selector& s, const Node& node) {
  const Virtual from = s.use(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=, &node](Assembler& as) {
    if (node.is(Op::Round)) return as.vroundsd(to.xmm(), from.xmm(), from.xmm(), node.value);
    if (as.uses_avx()) return as.vsqrtsd(to.xmm(), from.xmm(), from.xmm());
    copy_value(as, to, from);
    as.sqrtsd(to.xmm(), to.xmm());
  });
}

void select_multiply_add(Selector& s, const Node& node) {
  const Source addend = s.anywhere(node[2]);
  const Virtual a = s.use_late(node[0]);
  const Source b = s.source(node[1], Role::LateInput);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) {
    copy_value(as, to, addend);
    if (to.kind() == Kind::Float) return as.vfmadd231ss(to.xmm(), a.xmm(), b.get());
    as.vfmadd231sd(to.xmm(), a.xmm(), b.get());
  });
}

void select_floating_conversion(Selector& s, const Node& node) {
  const Virtual from = s.use(node[0]);
  const Virtual to = s.define(&node);
  if (is_floating(node.type))
    return s.emit([=](Assembler& as) { convert_to_floating(as, to.kind() == Kind::Float, to.xmm(), from.reg()); });
  s.emit([=](Assembler& as, Emitter& out) {
    truncate(as, to.reg(), from.xmm(), from.kind() == Kind::Float, out.deferrer());
  });
}

void select_float16(Selector& s, const Node& node) {
  const Virtual from = s.use(node[0]);
  const Virtual to = s.define(&node);
  if (node.is(Op::FromFloat16)) {
    return s.emit([=](Assembler& as) {
      as.vmovd(to.xmm(), from.r32());
      as.vcvtph2ps(to.xmm(), to.xmm());
    });
  }
  s.emit([=](Assembler& as) {
    constexpr int kToNearest = 0;
    as.vcvtps2ph(xmm0, from.xmm(), kToNearest);
    as.vmovd(to.r32(), xmm0);
    as.movsx(to.r32(), to.r32().cvt16());
  });
}

void select_reinterpretation(Selector& s, const Node& node) {
  const Source from = s.source(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) { copy_value(as, to, from); });
}

}  // namespace ijen::x64
