// The MacroAssembler's moves, loads and stores.
//
// x86-64 gives every load the order of an acquire, and every store that of a release. So only a full fence takes an
// instruction.
#include "machine/macro_assembler.h"
#include "x64/assembler/arithmetic.h"
#include "x64/assembler/macro_operands.h"
#include "x64/assembler/sequences.h"

namespace ijen::codegen {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the registers' names.

// `from` has the type's own width.
void extend(x64::Assembler& as, MachineType type, Register to, const Xbyak::Operand& from) {
  const x64::Reg& target = x64::register_of(type, to);
  switch (type) {
    case U8:
    case U16: return as.movzx(target, from);
    case I8:
    case I16: return as.movsx(target, from);
    default: return as.mov(target, from);
  }
}

using Access = x64::Assembler::Access;

// Whether Assembler::access() can do the job.
bool is_simple(MachineType type, Register reg, Address address) {
  return x64::bits_of(type) >= 32 && !reg.is_floating() && !address.scaled.index.exists();
}

void write_simple(x64::Assembler& as, Access access, MachineType type, Register reg, Address address) {
  as.access(access, has_64_bits(type), reg.number(), address.base.number(), address.offset);
}

}  // namespace

void MacroAssembler::move(MachineType type, Register to, Operand from) {
  if (from.is_constant()) return move_bits(type, to, from.constant());
  if (from.is_in_memory()) return load(type, to, from.address());
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const x64::Reg& source = x64::register_of(type, from.reg());
  if (x64::bits_of(type) < 32) return extend(as, type, to, source.changeBit(x64::bits_of(type)));
  const x64::Reg& target = x64::register_of(type, to);
  if (target.isXMM() || source.isXMM()) return x64::copy_bits(as, has_64_bits(type), target, source);
  as.mov(target, source);
}

void MacroAssembler::move_bits(MachineType type, Register to, int64_t bits) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const x64::Reg& target = x64::register_of(type, to);
  if (to.is_floating()) {
    if (bits == 0) return as.xorps(x64::as_xmm(target), target);
    move_bits(type, kScratchD, bits);
    return move(type, to, kScratchD);
  }
  if (bits == 0) return as.xor_(x64::register_of(I32, to), x64::register_of(I32, to));
  as.mov(target, has_64_bits(type) ? static_cast<uint64_t>(bits) : static_cast<uint32_t>(bits));
}

void MacroAssembler::load(MachineType type, Register to, Address from, Order /*order*/) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  if (is_simple(type, to, from)) return write_simple(as, Access::Load, type, to, from);
  const x64::Address memory = x64::memory_of(type, from);
  if (to.is_floating()) return x64::load_floating(as, !has_64_bits(type), x64::Xmm(to.number()), memory);
  extend(as, type, to, memory);
}

void MacroAssembler::load_big_endian(MachineType type, Register to, Address from) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const Xbyak::Reg32e target = x64::as_general(x64::register_of(type, to));
  load(type == I16 ? U16 : type, to, from);
  as.bswap(target);
  // Two bytes have ended up in the upper half.
  if (type == I16) as.sar(target, 16);
  if (type == U16) as.shr(target, 16);
}

void MacroAssembler::load_address(MachineType type, Register to, Address address) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  if (is_simple(type, to, address)) return write_simple(as, Access::LoadAddress, type, to, address);
  as.lea(x64::register_of(type, to), x64::memory_of(type, address));
}

void MacroAssembler::store(MachineType type, Address to, Operand value, Order /*order*/) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  if (value.is_register() && is_simple(type, value.reg(), to))
    return write_simple(as, Access::Store, type, value.reg(), to);
  const x64::Address memory = x64::memory_of(type, to);
  if (value.is_constant()) return as.mov(memory, value.constant());
  const x64::Reg& source = x64::register_of(type, value.reg());
  if (source.isXMM()) return x64::store_floating(as, !has_64_bits(type), memory, x64::as_xmm(source));
  as.mov(memory, source.changeBit(x64::bits_of(type)));
}

void MacroAssembler::touch(Address address) { x64::Assembler::of(buffer_).cmp(eax, x64::memory_of(I32, address)); }

void MacroAssembler::store_fence() {}
void MacroAssembler::full_fence() { x64::full_fence(x64::Assembler::of(buffer_)); }

Scaled MacroAssembler::start_of(Register reference, Register temporary) {
  if (!has_wide_references()) return reference * kLeastObjectAlignment;
  x64::Assembler::of(buffer_).start_of(x64::Reg64(reference.number()), x64::Reg64(temporary.number()));
  return temporary * kLeastObjectAlignment;
}

void MacroAssembler::before_reference_write(Address place) {
  x64::before_reference_write(x64::Assembler::of(buffer_), x64::sum_of(place), defer_);
}

void MacroAssembler::after_reference_read(Register value) {
  x64::after_reference_read(x64::Assembler::of(buffer_), x64::Reg64(value.number()), defer_);
}

void MacroAssembler::after_reference_write(Address place) {
  x64::after_reference_write(x64::Assembler::of(buffer_), x64::sum_of(place));
}

}  // namespace ijen::codegen
