#include "x64/backend/registers.h"

#include "code/frame_layout.h"
#include "optimizer/backend/site_writer.h"
#include "x64/assembler/arithmetic.h"
#include "x64/cpu.h"

namespace ijen {
namespace x64 {
namespace {

Xbyak::Opmask as_mask(const Reg& reg) { return Xbyak::Opmask(reg.getIdx()); }

}  // namespace

mir::RegisterFile register_file() {
  constexpr RegisterSet kAllGeneral = 0xffff;
  const RegisterSet general =
      kAllGeneral & ~(mir::bit_of(rsp.getIdx()) | mir::bit_of(rbp.getIdx()) | mir::bit_of(kThread.getIdx()));
  const RegisterSet floating = kLowVectors & ~(mir::bit_of(kFirstVector) | mir::bit_of(kFirstVector + 1));
  return {.general = general,
          .floating = floating,  // The VM's stubs keep only these.
          .vectors = has_avx512() ? floating | kLowVectors << kXmmCount : floating,
          .masks = RegisterSet{0xfe} << kFirstMask,
          .spare = kFirstVector,
          .spare_for_masks = kFirstMask,
          .swappable = general};
}

Reg register_at(Place place, Kind kind) {
  if (place >= kFirstMask) return Xbyak::Opmask(place - kFirstMask);
  if (place < kFirstVector) return Reg(place, Operand::REG, 8 * size_of(kind));
  if (kind == Kind::Vector64) return Xbyak::Zmm(place - kFirstVector);
  if (kind == Kind::Vector32) return Xbyak::Ymm(place - kFirstVector);
  return Xmm(place - kFirstVector);
}

Address slot_at(Place place, Kind kind) {
  return Xbyak::AddressFrame(8 * size_of(kind))[rbp - frame::kSlotSize * mir::words_below_base(place)];
}

void copy_register(Assembler& as, Kind kind, const Reg& to, const Reg& from) {
  if (to == from) return;
  if (kind == Kind::Mask) return as.kmovq(as_mask(to), as_mask(from));
  if (is_vector_or_mask(kind)) return as.vmovaps(as_vector(to), from);
  copy_bits(as, size_of(kind) == 8, to, from);
}

void load_register(Assembler& as, Kind kind, const Reg& to, const Address& from) {
  if (to.isREG()) return as.mov(to, from);
  if (to.isOPMASK()) return as.kmovq(as_mask(to), from);
  if (size_of(kind) > 8) return as.vmovups(as_vector(to), from);
  load_floating(as, size_of(kind) == 4, as_xmm(to), from);
}

void store_register(Assembler& as, Kind kind, const Address& to, const Reg& from) {
  if (from.isREG()) return as.mov(to, from);
  if (from.isOPMASK()) return as.kmovq(to, as_mask(from));
  if (size_of(kind) > 8) return as.vmovups(to, as_vector(from));
  store_floating(as, size_of(kind) == 4, to, as_xmm(from));
}

}  // namespace x64

ValueLocation mir::location_of_register(Place reg, bool is_reference) {
  if (reg < x64::kFirstVector) return {ValueLocation::Kind::General, is_reference, static_cast<uint32_t>(reg)};
  return {ValueLocation::Kind::Floating, is_reference, static_cast<uint32_t>(reg - x64::kFirstVector)};
}

}  // namespace ijen
