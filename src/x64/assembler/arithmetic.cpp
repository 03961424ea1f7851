#include "x64/assembler/arithmetic.h"

#include "base/fatal.h"

namespace ijen::x64 {

void copy_bits(Assembler& as, bool is_wide, const Reg& to, const Reg& from) {
  if (to.isXMM() && from.isXMM()) {
    if (as.uses_avx()) return as.vmovaps(as_xmm(to), from);
    return as.movaps(as_xmm(to), from);
  }
  auto between_banks = [&](const auto& wide_to, const auto& wide_from, const auto& narrow_to, const auto& narrow_from) {
    if (is_wide && as.uses_avx()) return as.vmovq(wide_to, wide_from);
    if (is_wide) return as.movq(wide_to, wide_from);
    if (as.uses_avx()) return as.vmovd(narrow_to, narrow_from);
    as.movd(narrow_to, narrow_from);
  };
  if (to.isXMM()) return between_banks(as_xmm(to), from.cvt64(), as_xmm(to), from.cvt32());
  if (from.isXMM()) return between_banks(to.cvt64(), as_xmm(from), to.cvt32(), as_xmm(from));
  if (is_wide) return as.mov(to.cvt64(), from.cvt64());
  as.mov(to.cvt32(), from.cvt32());
}

void clear_floating(Assembler& as, const Xmm& to) {
  if (as.uses_avx()) return as.vxorps(to, to, to);
  as.xorps(to, to);
}

void load_floating(Assembler& as, bool is_single, const Xmm& to, const Operand& from) {
  if (as.uses_avx()) {
    if (!from.isMEM()) return as.vmovaps(to, from);
    if (is_single) return as.vmovss(to, from.getAddress());
    return as.vmovsd(to, from.getAddress());
  }
  if (is_single) return as.movss(to, from);
  as.movsd(to, from);
}

void store_floating(Assembler& as, bool is_single, const Address& to, const Xmm& value) {
  if (as.uses_avx()) {
    if (is_single) return as.vmovss(to, value);
    return as.vmovsd(to, value);
  }
  if (is_single) return as.movss(to, value);
  as.movsd(to, value);
}

void compute_floating(Assembler& as, codegen::Operation operation, bool is_single, const Xmm& to,
                      const Operand& right) {
  using enum codegen::Operation;
  if (operation == Remainder) {
    as.movaps(xmm0, to);
    load_floating(as, is_single, xmm1, right);
    as.call_stub(is_single ? Stub::FloatRemainder : Stub::DoubleRemainder);
    return as.movaps(to, xmm0);
  }
  using Instruction = void (Assembler::*)(const Xmm&, const Operand&);
  auto write = [&](Instruction for_float, Instruction for_double) {
    const Instruction instruction = is_single ? for_float : for_double;
    (as.*instruction)(to, right);
  };
  switch (operation) {
    case Add: return write(&Assembler::addss, &Assembler::addsd);
    case Subtract: return write(&Assembler::subss, &Assembler::subsd);
    case Multiply: return write(&Assembler::mulss, &Assembler::mulsd);
    case Divide: return write(&Assembler::divss, &Assembler::divsd);
    default: fatal("floating-point numbers have no such operation");
  }
}

void compare_floating(Assembler& as, bool is_single, const Xmm& left, const Operand& right) {
  if (as.uses_avx()) {
    if (is_single) return as.vucomiss(left, right);
    return as.vucomisd(left, right);
  }
  if (is_single) return as.ucomiss(left, right);
  as.ucomisd(left, right);
}

void order_of_floating(Assembler& as, const Reg& to, bool is_reversed) {
  as.seta(al);
  as.sbb(al, 0);  // Subtracts 1 for "below".
  if (is_reversed) as.neg(al);
  as.movsx(to, al);
}

void order_of_integers(Assembler& as, const Reg& to, const Xbyak::Reg8& temporary) {
  as.setg(al);
  as.setl(temporary);
  as.sub(al, temporary);
  as.movsx(to, al);
}

void convert_to_floating(Assembler& as, bool is_single, const Xmm& to, const Reg& from) {
  // A conversion keeps the rest of its register, and so would wait for the register's last value.
  if (as.uses_avx() && from.isXMM()) {
    if (is_single) return as.vcvtsd2ss(to, as_xmm(from), from);
    return as.vcvtss2sd(to, as_xmm(from), from);
  }
  if (to != from) clear_floating(as, to);
  if (as.uses_avx()) {
    if (is_single) return as.vcvtsi2ss(to, to, from);
    return as.vcvtsi2sd(to, to, from);
  }
  if (from.isXMM()) {
    if (is_single) return as.cvtsd2ss(to, from);
    return as.cvtss2sd(to, from);
  }
  if (is_single) return as.cvtsi2ss(to, from);
  as.cvtsi2sd(to, from);
}

// The processor gives the smallest integer for NaN and for anything out of range; Java wants 0 and the nearest.
void truncate(Assembler& as, const Reg& to, const Xmm& value, bool is_single, const Defer& defer) {
  const Label done = as.new_label();
  const Label is_smallest = defer([&as, to, value, is_single, done] {
    clear_floating(as, xmm0);
    compare_floating(as, is_single, value, xmm0);
    const Skip not_a_number = as.skip_if(Condition::Parity);
    as.jump_if(Condition::Below, done);
    as.not_(to);  // The largest integer.
    as.jump(done);
    as.land(not_a_number);
    as.xor_(to, to);
    as.jump(done);
  });
  if (is_single) {
    as.cvttss2si(to, value);
  } else {
    as.cvttsd2si(to, value);
  }
  as.cmp(to, 1);  // Only the smallest integer overflows if 1 is taken from it.
  as.jump_if(Condition::Overflow, is_smallest);
  as.bind(done);
}

void divide_signed(Assembler& as, const Reg& divisor) {
  // The dividend has twice the width, with its upper half in rdx.
  if (divisor.isREG(64)) {
    as.cqo();
  } else {
    as.cdq();
  }
  as.idiv(divisor);
}

}  // namespace ijen::x64
