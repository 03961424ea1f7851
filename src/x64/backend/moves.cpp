#include "x64/backend/moves.h"

#include "x64/assembler/arithmetic.h"
#include "x64/backend/operands.h"
#include "x64/backend/registers.h"

namespace ijen::x64 {
namespace {

void copy_through_xmm1(Assembler& as, Kind kind, const Address& to, const Address& from) {
  const Reg between = register_at(kFirstVector + 1, kind);
  load_register(as, kind, between, from);
  store_register(as, kind, to, between);
}

void store_constant(Assembler& as, Literals& literals, const Address& to, const mir::Value& value) {
  const ir::Node& constant = *value.constant;
  if (constant.is(ir::Op::Object)) return copy_through_xmm1(as, value.kind, to, literals.add(constant).get());
  if (constant.is_class) return move_address(as, to, class_of_constant(&constant));
  if (constant.value == static_cast<int32_t>(constant.value)) return as.mov(to, constant.value);
  copy_through_xmm1(as, value.kind, to, literals.add(constant).get());
}

void make_constant(Assembler& as, Literals& literals, const Reg& to, const mir::Value& value, bool keeps_flags) {
  const ir::Node& constant = *value.constant;
  if (constant.is_constant(0) && to.isXMM()) return clear_floating(as, as_xmm(to));
  if (constant.is_constant(0) && !keeps_flags) return as.xor_(to.cvt32(), to.cvt32());
  if (constant.is(ir::Op::Object) || to.isXMM()) return load_register(as, value.kind, to, literals.add(constant).get());
  if (constant.is_class) return move_address(as, to.cvt32(), class_of_constant(&constant));
  as.mov(to, is_wide(constant.type) ? static_cast<uint64_t>(constant.value) : static_cast<uint32_t>(constant.value));
}

}  // namespace

void write_move(Assembler& as, Literals& literals, const mir::Move& move, const mir::Value& value, bool keeps_flags) {
  const Kind kind = value.kind;
  if (move.is_swap) return as.xchg(Reg64(move.to), Reg64(move.from));
  if (!mir::is_register(move.to)) {
    const Address to = slot_at(move.to, kind);
    if (move.from == mir::kNowhere) return store_constant(as, literals, to, value);
    if (mir::is_register(move.from)) return store_register(as, kind, to, register_at(move.from, kind));
    return copy_through_xmm1(as, kind, to, slot_at(move.from, kind));
  }
  const Reg to = register_at(move.to, kind);
  if (move.from == mir::kNowhere) return make_constant(as, literals, to, value, keeps_flags);
  if (mir::is_register(move.from)) return copy_register(as, kind, to, register_at(move.from, kind));
  load_register(as, kind, to, slot_at(move.from, kind));
}

}  // namespace ijen::x64
