// The MacroAssembler's arithmetic.
#include <bit>

#include "base/fatal.h"
#include "machine/macro_assembler.h"
#include "x64/assembler/arithmetic.h"
#include "x64/assembler/macro_operands.h"

namespace ijen::codegen {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the registers' names.

// `right` is a constant or one of Xbyak's operands.
template <class Right>
void add_or_combine_bits(x64::Assembler& as, Operation operation, const Xbyak::Operand& to, const Right& right) {
  switch (operation) {
    case Operation::Add: return as.add(to, right);
    case Operation::Subtract: return as.sub(to, right);
    case Operation::And: return as.and_(to, right);
    case Operation::Or: return as.or_(to, right);
    case Operation::Xor: return as.xor_(to, right);
    default: fatal("integers are divided by MacroAssembler::divide()");
  }
}

// `count` is a constant or cl.
template <class Count>
void shift(x64::Assembler& as, Operation operation, const Xbyak::Operand& to, const Count& count) {
  switch (operation) {
    case Operation::ShiftLeft: return as.shl(to, count);
    case Operation::ShiftRight: return as.sar(to, count);
    default: return as.shr(to, count);
  }
}

void multiply_by_constant(x64::Assembler& as, const x64::Reg& to, int32_t factor) {
  if (factor > 0 && std::has_single_bit<uint32_t>(factor)) return as.shl(to, std::countr_zero<uint32_t>(factor));
  as.imul(to, to, factor);
}

// Leaves the quotient in rdx. It multiplies by the divisor's reciprocal, as a fixed-point number: the method is
// Granlund and Montgomery's.
void quotient_by_constant(x64::Assembler& as, const x64::Reg& dividend, int32_t divisor) {
  const int bits = static_cast<int>(dividend.getBit());
  const int log = std::bit_width<uint32_t>(divisor - 1);
  const auto multiplier = static_cast<uint64_t>((static_cast<unsigned __int128>(1) << (bits + log - 1)) / divisor + 1);
  if (bits == 32) {
    as.movsxd(rdx, dividend);
    as.mov(eax, multiplier);
    as.imul(rdx, rax);
    as.sar(rdx, bits + log - 1);
  } else {
    as.mov(rax, multiplier);  // Read as signed it is too small by 2^64, which the addition makes up for.
    as.imul(dividend);
    as.add(rdx, dividend);
    as.sar(rdx, log - 1);
  }
  // That has rounded down, and Java rounds toward zero. So the sign bit is added.
  as.bt(dividend, bits - 1);
  as.adc(x64::like(dividend, rdx), 0);
}

}  // namespace

void MacroAssembler::compute(Operation operation, MachineType type, Operand to, Operand right) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  if (is_floating(type))
    return x64::compute_floating(as, operation, type == F32, x64::Xmm(to.reg().number()), x64::operand_of(type, right));

  const x64::RegisterOrMemory held = x64::operand_of(type, to);
  const Xbyak::Operand& target = held;
  switch (operation) {
    case Operation::Multiply:
      if (right.is_constant()) return multiply_by_constant(as, target.getReg(), right.constant());
      return as.imul(target.getReg(), x64::operand_of(type, right));
    case Operation::ShiftLeft:
    case Operation::ShiftRight:
    case Operation::ShiftRightUnsigned:
      if (right.is_constant()) return shift(as, operation, target, right.constant() & (x64::bits_of(type) - 1));
      as.mov(ecx, x64::operand_of(I32, right));
      return shift(as, operation, target, cl);
    default:
      if (!right.is_constant())
        return add_or_combine_bits<Xbyak::Operand>(as, operation, target, x64::operand_of(type, right));
      if (operation == Operation::Xor && right.constant() == -1) return as.not_(target);
      return add_or_combine_bits(as, operation, target, right.constant());
  }
}

void MacroAssembler::increment(Operand counter) { x64::Assembler::of(buffer_).inc(x64::operand_of(I32, counter)); }

void MacroAssembler::negate(MachineType type, Register to) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const x64::Reg& target = x64::register_of(type, to);
  if (!is_floating(type)) return as.neg(target);
  // Flips the sign bit. Its mask is made from all ones, since baseline code has no table of literals.
  as.pcmpeqd(xmm0, xmm0);
  if (type == F32) {
    as.pslld(xmm0, 31);
  } else {
    as.psllq(xmm0, 63);
  }
  as.xorps(x64::as_xmm(target), xmm0);
}

void MacroAssembler::divide(Operation operation, MachineType type, Register to, Operand divisor, Label by_zero) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const x64::Reg& target = x64::register_of(type, to);
  const bool wants_remainder = operation == Operation::Remainder;
  const Label done = as.new_label();
  const Label by_zero_or_minus_one = defer_([&as, target, wants_remainder, by_zero, done] {
    as.jump_if(x64::Condition::Equal, by_zero);
    if (wants_remainder) {
      as.xor_(target, target);
    } else {
      as.neg(target);
    }
    as.jump(done);
  });

  // The processor faults on 0, and on -1 if the quotient overflows. One comparison of divisor + 1 finds both.
  move(type, kScratchB, divisor);
  as.lea(x64::like(target, rax), ptr[rbx + 1]);
  as.cmp(x64::like(target, rax), 1);
  as.jump_if(x64::Condition::BelowOrEqual, by_zero_or_minus_one);
  as.mov(x64::like(target, rax), target);
  x64::divide_signed(as, x64::like(target, rbx));
  as.mov(target, x64::like(target, wants_remainder ? rdx : rax));
  as.bind(done);
}

void MacroAssembler::divide_by_constant(Operation operation, MachineType type, Register to, int32_t divisor) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const x64::Reg& target = x64::register_of(type, to);
  const x64::Reg quotient = x64::like(target, rdx);
  quotient_by_constant(as, target, divisor);
  if (operation == Operation::Divide) return as.mov(target, quotient);
  multiply_by_constant(as, quotient, divisor);
  as.sub(target, quotient);
}

void MacroAssembler::convert(MachineType to_type, Register to, MachineType from_type, Operand from) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const x64::Reg& target = x64::register_of(to_type, to);
  if (is_floating(to_type))
    return x64::convert_to_floating(as, to_type == F32, x64::as_xmm(target), x64::register_of(from_type, from.reg()));
  if (is_floating(from_type)) return x64::truncate(as, target, x64::Xmm(from.reg().number()), from_type == F32, defer_);
  if (to_type == I64) return as.movsxd(target.cvt64(), x64::operand_of(I32, from));
  move(to_type, to, from);
}

void MacroAssembler::compare(MachineType type, Register to, Register left, Operand right, int if_nan) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const x64::Reg& target = x64::register_of(I32, to);
  if (!is_floating(type)) {
    x64::set_flags(as, {type, left, Less, right});
    return x64::order_of_integers(as, target, cl);
  }
  // The processor counts NaN as below. Where it should count as above, the question is asked the other way round.
  const bool is_reversed = if_nan > 0;
  const x64::Xmm a(left.number());
  const x64::Xmm b(right.reg().number());
  x64::compare_floating(as, type == F32, is_reversed ? b : a, is_reversed ? a : b);
  x64::order_of_floating(as, target, is_reversed);
}

void MacroAssembler::set_if(const Condition& condition, Register to) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const x64::Reg32 target(to.number());
  as.set_if(x64::set_flags(as, condition), target.cvt8());
  as.movzx(target, target.cvt8());
}

}  // namespace ijen::codegen
