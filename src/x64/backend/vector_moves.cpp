// The instructions that move lanes: to and from memory and scalars, and within a vector.
#include <bit>

#include "x64/backend/emitter.h"
#include "x64/backend/vectors.h"

namespace ijen::x64 {
namespace {

void load_lanes(Assembler& as, int size, const Xmm& to, const Address& from) {
  switch (size) {
    case 2: return as.vpbroadcastw(to, from);
    case 4: return as.vmovss(to, from);
    case 8: return as.vmovsd(to, from);
    default: return as.vmovups(to, from);
  }
}

void store_lanes(Assembler& as, int size, const Address& to, const Xmm& from) {
  switch (size) {
    case 2: return as.vpextrw(to, from, 0);
    case 4: return as.vmovss(to, from);
    case 8: return as.vmovsd(to, from);
    default: return as.vmovups(to, from);
  }
}

// `To` and `From` are a register and an address, either way round.
template <class To, class From>
void move_under_mask(Assembler& as, int lane_size, const To& to, const From& from) {
  switch (lane_size) {
    case 1: return as.vmovdqu8(to, from);
    case 2: return as.vmovdqu16(to, from);
    case 4: return as.vmovdqu32(to, from);
    default: return as.vmovdqu64(to, from);
  }
}

// A mask register with AVX-512, and a vector without. Nothing if the access has no mask.
std::optional<Virtual> use_mask_of(Selector& s, const Node& access) {
  const Node* mask = access.access_mask();
  if (mask == nullptr) return std::nullopt;
  return has_full_avx512() ? s.use(select_mask_register(s, *mask)) : s.use(mask, kLowVectors);
}

void broadcast_from(Assembler& as, int lane_size, const Xmm& to, const Operand& from) {
  switch (lane_size) {
    case 1: return as.vpbroadcastb(to, from);
    case 2: return as.vpbroadcastw(to, from);
    case 4: return as.vpbroadcastd(to, from);
    default: return as.vpbroadcastq(to, from);
  }
}

// The instruction picks only within each half. So it picks from both halves, and bit 4 of the number chooses.
void select_byte_shuffle_in_avx2(Selector& s, const Node& node) {
  const Virtual from = s.use(node[0], kLowVectors);
  const Virtual numbers = s.use(node[1], kLowVectors);
  const Virtual to = s.define(&node, kLowVectors);
  s.emit([=](Assembler& as) {
    constexpr uint8_t kLowerTwice = 0x00, kUpperTwice = 0x11;
    const Xbyak::Ymm whole = as_wide(from.xmm());
    as.vperm2i128(ymm0, whole, whole, kLowerTwice);
    as.vperm2i128(ymm1, whole, whole, kUpperTwice);
    as.vpshufb(ymm0, ymm0, numbers.xmm());
    as.vpshufb(ymm1, ymm1, numbers.xmm());
    as.vpsllw(to.xmm(), numbers.xmm(), 3);
    as.vpblendvb(to.xmm(), ymm0, ymm1, to.xmm());
  });
}

}  // namespace

void select_vector_load(Selector& s, const Node& node) {
  const std::optional<Virtual> mask = use_mask_of(s, node);
  const Memory place = s.address_of(node);
  const Virtual to = s.define(&node, vector_registers());
  const mir::Site* site = s.add_site_if_faults(node);
  s.emit([=, shape = shape_of(&node)](Assembler& as, Emitter& out) {
    const Address from = ptr[place.get()];
    out.may_fault(site);
    if (!mask) return load_lanes(as, shape.size(), to.xmm(), from);
    if (has_full_avx512()) return move_under_mask(as, shape.lane_size(), to.xmm() | mask->mask() | as.T_z, from);
    return shape.lane_size() == 4 ? as.vpmaskmovd(to.xmm(), mask->xmm(), from)
                                  : as.vpmaskmovq(to.xmm(), mask->xmm(), from);
  });
}

void select_vector_store(Selector& s, const Node& node) {
  const std::optional<Virtual> mask = use_mask_of(s, node);
  const Virtual value = s.use(node.inputs.back(), vector_registers());
  const Memory place = s.address_of(node);
  const mir::Site* site = s.add_site_if_faults(node);
  s.emit([=, shape = shape_of(&node)](Assembler& as, Emitter& out) {
    const Address to = ptr[place.get()];
    out.may_fault(site);
    if (!mask) return store_lanes(as, shape.size(), to, value.xmm());
    if (has_full_avx512()) return move_under_mask(as, shape.lane_size(), to | mask->mask(), value.xmm());
    return shape.lane_size() == 4 ? as.vpmaskmovd(to, mask->xmm(), value.xmm())
                                  : as.vpmaskmovq(to, mask->xmm(), value.xmm());
  });
}

void select_broadcast(Selector& s, const Node& node) {
  const int lane_size = shape_of(&node).lane_size();
  const Node* scalar = node[0];
  if (scalar->is_constant(0)) {
    const Virtual to = s.define(&node, vector_registers());
    return s.emit([=](Assembler& as) { as.vxorps(sized(to.xmm(), 16), sized(to.xmm(), 16), sized(to.xmm(), 16)); });
  }
  if (scalar->is_constant()) {
    const auto bytes = std::bit_cast<std::array<uint8_t, sizeof scalar->value>>(scalar->value);
    const Literal literal = s.literal(std::span(bytes).first(lane_size));
    const Virtual to = s.define(&node, vector_registers());
    return s.emit([=](Assembler& as) { broadcast_from(as, lane_size, to.xmm(), literal.get()); });
  }
  const Virtual value = s.use(scalar);
  const Virtual to = s.define(&node, vector_registers());
  s.emit([=, is_in_vector = is_floating(scalar->type)](Assembler& as) {
    if (!is_in_vector) as.vmovq(xmm0, value.r64());
    broadcast_from(as, lane_size, to.xmm(), is_in_vector ? value.xmm() : xmm0);
  });
}

// Its lanes are bytes.
void select_lane_numbers(Selector& s, const Node& node) {
  const Literal numbers = literal_of_bytes(s, node.lanes, [](int at) { return at; });
  const Virtual to = s.define(&node, vector_registers());
  s.emit([=](Assembler& as) { as.vmovups(to.xmm(), numbers.get()); });
}

void select_vector_reinterpretation(Selector& s, const Node& node) {
  const int size = shape_of(node[0]).size();
  const bool grows = shape_of(&node).size() > size;
  const Literal own_bytes = literal_of_bytes(s, 16, [&](int at) { return at < size ? UINT8_MAX : 0; });
  select_from_register(s, node, vector_registers(), [=](Assembler& as, const Xmm& to, const Xmm& from) {
    // An instruction that writes a part of a register clears the rest.
    if (grows && size < 16) return as.vandps(sized(to, 16), from, own_bytes.get());
    if (grows) return as.vmovaps(sized(to, size), from);
    if (to.getIdx() != from.getIdx()) as.vmovaps(to, sized(from, to.getBit() / 8));
  });
}

void select_part(Selector& s, const Node& node) {
  const int size = shape_of(&node).size();
  const int start = static_cast<int>(node.value) * shape_of(&node).lane_size();
  select_from_register(s, node, vector_registers(), [=](Assembler& as, const Xmm& to, const Xmm& whole) {
    Xmm from = sized(whole, size);
    if (start >= 16) {
      if (size == 32) return as.vextracti64x4(to, Xbyak::Zmm(whole.getIdx()), 1);
      const Xbyak::Ymm wide = as_wide(whole);
      if (has_full_avx512()) {
        as.vextracti32x4(to, wide, start / 16);
      } else {
        as.vextracti128(to, wide, 1);
      }
      from = to;
    }
    if (start % 16 != 0) return as.vpsrldq(to, from, start % 16);
    if (to.getIdx() != from.getIdx()) as.vmovaps(to, from);
  });
}

void select_first_lane(Selector& s, const Node& node) {
  const Virtual from = s.use(node[0], kLowVectors);
  const Virtual to = s.define(&node);
  s.emit([=, type = node.lane_type](Assembler& as) {
    if (type == BasicType::Float || type == BasicType::Double) return as.vmovaps(to.xmm(), from.xmm());
    if (type == BasicType::Long) return as.vmovq(to.r64(), from.xmm());
    as.vmovd(to.r32(), from.xmm());
    if (type == BasicType::Byte) as.movsx(to.r32(), to.r32().cvt8());
    if (type == BasicType::Short) as.movsx(to.r32(), to.r32().cvt16());
  });
}

void select_byte_reversal(Selector& s, const Node& node) {
  const LaneShape shape = shape_of(&node);
  const Literal picks = literal_of_bytes(s, shape.size(), [&](int at) { return (at % 16) ^ (shape.lane_size() - 1); });
  select_from_register(s, node, vector_registers(),
                       [=](Assembler& as, const Xmm& to, const Xmm& from) { as.vpshufb(to, from, picks.get()); });
}

void select_shuffle(Selector& s, const Node& node) {
  const LaneShape shape = shape_of(&node);
  if (shape.lane_size() == 1 && shape.size() == 32 && !has_full_avx512()) return select_byte_shuffle_in_avx2(s, node);
  const Virtual from = s.use(node[0], vector_registers());
  const Virtual numbers = s.use(node[1], vector_registers());
  const Virtual to = s.define(&node, vector_registers());
  s.emit([=](Assembler& as) {
    const bool is_short = shape.size() <= 16;
    if (shape.lane_size() == 2) return as.vpermw(to.xmm(), numbers.xmm(), from.xmm());
    if (shape.lane_size() == 1)
      return is_short ? as.vpshufb(to.xmm(), from.xmm(), numbers.xmm())
                      : as.vpermb(to.xmm(), numbers.xmm(), from.xmm());
    if (is_short) return as.vpermilps(to.xmm(), from.xmm(), numbers.xmm());
    if (shape.lane_size() == 4) return as.vpermd(as_wide(to.xmm()), as_wide(numbers.xmm()), from.xmm());
    // This Xbyak would encode vpermq as vpermd wherever AVX2 can name its registers.
    as.vpermpd(as_wide(to.xmm()), as_wide(numbers.xmm()), from.xmm());
  });
}

void select_move_by_mask(Selector& s, const Node& node) {
  const Virtual mask = s.use(select_mask_register(s, *node[1]));
  select_from_register(s, node, mir::kAnyRegister, [=, &node](Assembler& as, const Xmm& result, const Xmm& from) {
    using A = Assembler;
    const Xmm to = result | mask.mask() | as.T_z;
    if (node.is(Op::ExpandLanes)) {
      const auto expand =
          for_lanes<OnOneVector>(node.lane_type, {&A::vpexpandb, &A::vpexpandw, &A::vpexpandd, &A::vpexpandq});
      return (as.*expand)(to, from);
    }
    (as.*for_lanes<ToOperand>(node.lane_type, {&A::vcompressb, &A::vcompressw, &A::vpcompressd, &A::vpcompressq}))(
        to, from);
  });
}

}  // namespace ijen::x64
