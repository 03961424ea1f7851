// The templates of arithmetic, conversion and comparison.
#include <bit>

#include "templates/tier.h"

namespace ijen::x64 {
namespace {

constexpr Kind kNumberKinds[] = {Kind::Int, Kind::Long, Kind::Float, Kind::Double};

Xmm as_xmm(const Reg& reg) { return Xmm(reg.getIdx()); }
Reg like(const Reg& model, const Reg64& reg) { return reg.changeBit(static_cast<int>(model.getBit())); }

// `write` takes the left register and either an immediate or an operand.
template <class Write>
void integer_operation(Tier& tier, Kind kind, Write write) {
  const Source right = tier.stack.pop_source(kind);
  const Reg left = tier.stack.pop(kind);
  right.immediate() ? write(left, *right.immediate()) : write(left, right.operand());
  tier.stack.push(kind, left);
}

void multiply(Assembler& as, const Reg& left, int32_t right) {
  if (right > 0 && std::has_single_bit<uint32_t>(right)) return as.shl(left, std::countr_zero<uint32_t>(right));
  as.imul(left, left, right);
}
void multiply(Assembler& as, const Reg& left, const Operand& right) { as.imul(left, right); }

// Leaves the quotient, rounded toward zero, in rdx. The method is Granlund and Montgomery's; the divisor is above 1.
void quotient_by_constant(Assembler& as, const Reg& dividend, int32_t divisor) {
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
  as.bt(dividend, bits - 1);
  as.adc(like(dividend, rdx), 0);
}

void divide(Tier& tier, Kind kind, bool remainder) {
  Assembler& as = tier.as;
  const Source right = tier.stack.pop_source(kind);
  const Reg left = tier.stack.pop(kind);
  if (right.immediate() > 1) {
    quotient_by_constant(as, left, *right.immediate());
    if (remainder) multiply(as, like(left, rdx), *right.immediate());
    remainder ? as.sub(left, like(left, rdx)) : as.mov(left, like(left, rdx));
    return tier.stack.push(kind, left);
  }

  const Reg divisor = like(left, rbx);
  right.immediate() ? as.mov(divisor, *right.immediate()) : as.mov(divisor, right.operand());
  const Label done = as.new_label();
  // The processor faults on 0, and on -1 if the quotient overflows.
  as.lea(like(left, rax), ptr[rbx + 1]);
  as.cmp(like(left, rax), 1);
  as.jump_if(Condition::BelowOrEqual, tier.defer([&tier, &as, left, remainder, done] {
    const Skip by_zero = as.skip_if(Condition::Equal);
    remainder ? as.xor_(left, left) : as.neg(left);
    as.jump(done);
    as.land(by_zero);
    tier.call_vm(Stub::ThrowDivisionByZero);
  }));
  as.mov(like(left, rax), left);
  kind == Kind::Long ? as.cqo() : as.cdq();
  as.idiv(divisor);
  as.mov(left, like(left, remainder ? rdx : rax));
  as.bind(done);
  tier.stack.push(kind, left);
}

template <class Write>
void shift(Tier& tier, Kind kind, Write write) {
  const Source count = tier.stack.pop_source(Kind::Int);
  const Reg value = tier.stack.pop(kind);
  if (count.immediate()) {
    write(value, *count.immediate() & static_cast<int>(value.getBit() - 1));
  } else {
    tier.as.mov(ecx, count.operand());
    write(value, cl);
  }
  tier.stack.push(kind, value);
}

void floating_operation(Tier& tier, Op op, Kind kind) {
  Assembler& as = tier.as;
  const bool single = kind == Kind::Float;
  const Source source = tier.stack.pop_operand(kind);
  const Operand& right = source.operand();
  const Xmm left = as_xmm(tier.stack.pop(kind));
  if (op <= Op::dadd) {
    single ? as.addss(left, right) : as.addsd(left, right);
  } else if (op <= Op::dsub) {
    single ? as.subss(left, right) : as.subsd(left, right);
  } else if (op <= Op::dmul) {
    single ? as.mulss(left, right) : as.mulsd(left, right);
  } else if (op <= Op::ddiv) {
    single ? as.divss(left, right) : as.divsd(left, right);
  } else {
    as.movaps(xmm0, left);
    single ? as.movss(xmm1, right) : as.movsd(xmm1, right);
    as.call_stub(single ? Stub::FloatRemainder : Stub::DoubleRemainder);
    as.movaps(left, xmm0);
  }
  tier.stack.push(kind, left);
}

void negate(Tier& tier, Kind kind) {
  Assembler& as = tier.as;
  const Reg value = tier.stack.pop(kind);
  if (is_floating(kind)) {
    as.pcmpeqd(xmm0, xmm0);
    kind == Kind::Float ? as.pslld(xmm0, 31) : as.psllq(xmm0, 63);
    as.xorps(as_xmm(value), xmm0);
  } else {
    as.neg(value);
  }
  tier.stack.push(kind, value);
}

void convert(Tier& tier, Op op) {
  Assembler& as = tier.as;
  if (op >= Op::i2b) {
    const Reg value = tier.stack.pop(Kind::Int);
    op == Op::i2c   ? as.movzx(value, value.cvt16())
    : op == Op::i2s ? as.movsx(value, value.cvt16())
                    : as.movsx(value, value.cvt8());
    return tier.stack.push(Kind::Int, value);
  }
  // Each of the four kinds converts to the other three, in order.
  const int from_index = (op - Op::i2l) / 3;
  const int to_index = (op - Op::i2l) % 3;
  const Kind from = kNumberKinds[from_index];
  const Kind to = kNumberKinds[to_index < from_index ? to_index : to_index + 1];
  const Reg value = tier.stack.pop(from);
  const Reg result = is_floating(from) == is_floating(to) ? value : tier.stack.allocate(to);
  if (is_floating(from) && is_floating(to)) {
    to == Kind::Float ? as.cvtsd2ss(as_xmm(result), value) : as.cvtss2sd(as_xmm(result), value);
  } else if (is_floating(to)) {
    as.xorps(as_xmm(result), result);  // Or the conversion waits for the register's last value.
    to == Kind::Float ? as.cvtsi2ss(result, value) : as.cvtsi2sd(result, value);
  } else if (is_floating(from)) {
    truncate(as, result, as_xmm(value), from == Kind::Float, tier.deferrer());
  } else {
    to == Kind::Long ? as.movsxd(result.cvt64(), value) : as.mov(result.cvt32(), value.cvt32());
  }
  tier.stack.push(to, result);
}

void compare_longs(Tier& tier) {
  Assembler& as = tier.as;
  const Source right = tier.stack.pop_source(Kind::Long);
  const Reg left = tier.stack.pop(Kind::Long);
  right.immediate() ? as.cmp(left, *right.immediate()) : as.cmp(left, right.operand());
  if (const std::optional<Op> branch = tier.take_following_branch(true)) {
    tier.stack.flush();
    return tier.branch(*branch, condition_of(*branch));
  }
  as.setg(al);
  as.setl(cl);
  as.sub(al, cl);
  as.movsx(left.cvt32(), al);
  tier.stack.push(Kind::Int, left);
}

// The processor counts NaN as below. So does fcmpl; fcmpg compares the other way round and reverses the answer.
void compare_floating(Tier& tier, Kind kind, bool reversed) {
  Assembler& as = tier.as;
  Xmm right = as_xmm(tier.stack.pop(kind));
  Xmm left = as_xmm(tier.stack.pop(kind));
  if (reversed) std::swap(left, right);
  kind == Kind::Float ? as.ucomiss(left, right) : as.ucomisd(left, right);
  if (const std::optional<Op> branch = tier.take_following_branch(false)) {
    // For iflt, ifge, ifgt and ifle. Reversing swaps the first two with the last two.
    constexpr Condition kConditions[] = {Condition::Below, Condition::AboveOrEqual, Condition::Above,
                                         Condition::BelowOrEqual};
    tier.stack.flush();
    return tier.branch(*branch, kConditions[(*branch - Op::iflt) ^ (reversed ? 2 : 0)]);
  }
  as.seta(al);
  as.sbb(al, 0);
  if (reversed) as.neg(al);
  as.movsx(eax, al);
  tier.stack.push(Kind::Int, eax);
}

}  // namespace

void write_arithmetic(Tier& tier, Op op) {
  Assembler& as = tier.as;
  if (op == Op::lcmp) return compare_longs(tier);
  if (op > Op::lcmp)
    return compare_floating(tier, op <= Op::fcmpg ? Kind::Float : Kind::Double, op == Op::fcmpg || op == Op::dcmpg);
  if (op >= Op::i2l) return convert(tier, op);

  const Kind kind = kNumberKinds[(op - Op::iadd) % (op < Op::ishl ? 4 : 2)];
  if (op >= Op::ineg && op <= Op::dneg) return negate(tier, kind);
  if (is_floating(kind)) return floating_operation(tier, op, kind);
  switch (static_cast<Op>(static_cast<int>(op) & ~1)) {  // The int form.
    case Op::iadd:
      return integer_operation(tier, kind, [&](const Reg& left, const auto& right) { as.add(left, right); });
    case Op::isub:
      return integer_operation(tier, kind, [&](const Reg& left, const auto& right) { as.sub(left, right); });
    case Op::iand:
      return integer_operation(tier, kind, [&](const Reg& left, const auto& right) { as.and_(left, right); });
    case Op::ior:
      return integer_operation(tier, kind, [&](const Reg& left, const auto& right) { as.or_(left, right); });
    case Op::ixor:
      return integer_operation(tier, kind, [&](const Reg& left, const auto& right) { as.xor_(left, right); });
    case Op::imul:
      return integer_operation(tier, kind, [&](const Reg& left, const auto& right) { multiply(as, left, right); });
    case Op::idiv: return divide(tier, kind, false);
    case Op::irem: return divide(tier, kind, true);
    case Op::ishl: return shift(tier, kind, [&](const Reg& value, const auto& count) { as.shl(value, count); });
    case Op::ishr: return shift(tier, kind, [&](const Reg& value, const auto& count) { as.sar(value, count); });
    default: return shift(tier, kind, [&](const Reg& value, const auto& count) { as.shr(value, count); });
  }
}

}  // namespace ijen::x64
