// The instructions for vector nodes, in AVX2. A vector with fewer lanes than would fit is in the low part of its
// register.
#include <array>

#include "x64/backend/selections.h"

namespace ijen::x64 {
namespace {

using Xbyak::Ymm;

Ymm whole(const Reg& reg) { return Ymm(reg.getIdx()); }

void write_lanewise(Assembler& as, Op op, BasicType lane_type, const Xmm& to, const Xmm& a, const Operand& b) {
  using Instruction = void (Assembler::*)(const Xmm&, const Xmm&, const Operand&);
  using Floating = void (Assembler::*)(const Xmm&, const Operand&, const Operand&);
  // The instructions for integers are those for lanes of 1, 2, 4 and 8 bytes.
  auto by_type = [&](std::array<Instruction, 4> integers, Floating for_floats, Floating for_doubles) {
    if (lane_type == BasicType::Float) return (as.*for_floats)(to, a, b);
    if (lane_type == BasicType::Double) return (as.*for_doubles)(to, a, b);
    (as.*integers[size_shift(lane_type)])(to, a, b);
  };
  using A = Assembler;
  switch (op) {
    case Op::Add: return by_type({&A::vpaddb, &A::vpaddw, &A::vpaddd, &A::vpaddq}, &A::vaddps, &A::vaddpd);
    case Op::Sub: return by_type({&A::vpsubb, &A::vpsubw, &A::vpsubd, &A::vpsubq}, &A::vsubps, &A::vsubpd);
    case Op::Mul: return by_type({nullptr, &A::vpmullw, &A::vpmulld, &A::vpmuldq}, &A::vmulps, &A::vmulpd);
    case Op::Div: return by_type({}, &A::vdivps, &A::vdivpd);
    case Op::And: return as.vpand(to, a, b);
    case Op::Or: return as.vpor(to, a, b);
    case Op::Xor: return as.vpxor(to, a, b);
    case Op::Min: return as.vpminsd(to, a, b);
    case Op::Max: return as.vpmaxsd(to, a, b);
    case Op::Shl:
      if (lane_type == BasicType::Long) return as.vpsllvq(to, a, b);
      return as.vpsllvd(to, a, b);
    case Op::Ushr:
      if (lane_type == BasicType::Long) return as.vpsrlvq(to, a, b);
      return as.vpsrlvd(to, a, b);
    default: return as.vpsravd(to, a, b);
  }
}

void write_lane_conversion(Assembler& as, const Node& node, const Xmm& to, const Xmm& from) {
  const bool is_of_ints = node[0]->lane_type == BasicType::Int;
  switch (node.lane_type) {
    case BasicType::Long: return as.vpmovsxdq(to, from);
    case BasicType::Float:
      if (is_of_ints) return as.vcvtdq2ps(to, from);
      return as.vcvtpd2ps(to, from);
    case BasicType::Double:
      if (is_of_ints) return as.vcvtdq2pd(to, from);
      return as.vcvtps2pd(to, from);
    default:
      // From longs to ints: gathers the even lanes within each half, and then the halves.
      constexpr uint8_t kEvenLanes = 0b10'00'10'00;
      as.vpshufd(whole(to), from, kEvenLanes);
      return as.vpermq(whole(to), whole(to), kEvenLanes);
  }
}

// AVX2 cannot shift longs to the right with their signs.
void shift_lanes(Assembler& as, const Node& node, const Xmm& to, const Xmm& from, int count) {
  if (node.lane_type == BasicType::Long) {
    if (node.is(Op::Shl)) return as.vpsllq(to, from, count);
    return as.vpsrlq(to, from, count);
  }
  if (node.is(Op::Shl)) return as.vpslld(to, from, count);
  if (node.is(Op::Ushr)) return as.vpsrld(to, from, count);
  as.vpsrad(to, from, count);
}

void select_vector_load(Selector& s, const Node& node) {
  const Memory place = s.address_of(node);
  const Virtual to = s.define(&node, kLowVectors);
  s.emit([=, &node](Assembler& as) {
    const Address from = ptr[place.get()];
    if (size_shift(node.memory_type) == size_shift(node.lane_type)) return as.vmovdqu(to.xmm(), from);
    if (node.memory_type == BasicType::Byte) return as.vpmovsxbd(to.xmm(), from);
    if (node.memory_type == BasicType::Char) return as.vpmovzxwd(to.xmm(), from);
    as.vpmovsxwd(to.xmm(), from);
  });
}

void select_vector_store(Selector& s, const Node& node) {
  const Virtual value = s.use(node[2], kLowVectors);
  const Memory place = s.address_of(node);
  s.emit([=, &node](Assembler& as) {
    const Address to = ptr[place.get()];
    if (size_shift(node.memory_type) == size_shift(node.lane_type)) return as.vmovdqu(to, value.xmm());
    // Packing saturates, so the bits that do not fit go first.
    const auto size = static_cast<int>(size_in_bytes(node.memory_type));
    as.vpslld(ymm0, whole(value.reg()), 32 - 8 * size);
    as.vpsrld(ymm0, ymm0, 32 - 8 * size);
    as.vextracti128(xmm1, ymm0, 1);
    as.vpackusdw(xmm0, xmm0, xmm1);
    if (size == 1) as.vpackuswb(xmm0, xmm0, xmm0);
    const int total = size * node.lanes;
    if (total == 16) return as.vmovdqu(to, xmm0);
    if (total == 8) return as.vmovq(to, xmm0);
    as.vmovd(to, xmm0);
  });
}

void select_broadcast(Selector& s, const Node& node) {
  const Virtual value = s.use(node[0]);
  const Virtual to = s.define(&node, kLowVectors);
  s.emit([=, &node](Assembler& as) {
    const bool is_integer = !is_floating(node[0]->type);
    if (is_integer) as.vmovq(xmm0, value.r64());
    const Xmm from = is_integer ? xmm0 : value.xmm();
    switch (size_in_bytes(node.lane_type)) {
      case 1: return as.vpbroadcastb(to.xmm(), from);
      case 2: return as.vpbroadcastw(to.xmm(), from);
      case 4: return as.vpbroadcastd(to.xmm(), from);
      default: return as.vpbroadcastq(to.xmm(), from);
    }
  });
}

// Folds the upper half of the lanes into the lower, until one lane is left.
void select_reduction(Selector& s, const Node& node) {
  const Virtual lanes = s.use(node[0], kLowVectors);
  const Virtual to = s.define(&node);
  s.emit([=, &node](Assembler& as) {
    auto fold = [&] { write_lanewise(as, static_cast<Op>(node.value), node.lane_type, xmm0, xmm0, xmm1); };
    as.vmovdqa(xmm0, as_xmm(lanes.reg()));
    if (lanes.kind() == Kind::Vector32) {
      as.vextracti128(xmm1, whole(lanes.reg()), 1);
      fold();
    }
    as.vpshufd(xmm1, xmm0, 0b01'00'11'10);
    fold();
    if (node.type == Type::Long) return as.vmovq(to.r64(), xmm0);
    as.vpshufd(xmm1, xmm0, 0b10'11'00'01);
    fold();
    as.vmovd(to.r32(), xmm0);
  });
}

void select_lane_numbers(Selector& s, const Node& node) {
  constexpr uint8_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  const Literal numbers = s.literal(kNumbers);
  const Virtual to = s.define(&node, kLowVectors);
  s.emit([=](Assembler& as) { as.vpmovzxbd(to.xmm(), numbers.get()); });
}

// The second input of a shift by a constant is no vector.
void select_operation_on_one_vector(Selector& s, const Node& node) {
  const Virtual from = s.use(node[0], kLowVectors);
  const Virtual to = s.define(&node, kLowVectors);
  s.emit([=, &node](Assembler& as) {
    if (node.is(Op::Convert)) return write_lane_conversion(as, node, to.xmm(), from.xmm());
    if (!node.is(Op::Sqrt)) return shift_lanes(as, node, to.xmm(), from.xmm(), static_cast<int>(node[1]->value));
    if (node.lane_type == BasicType::Float) return as.vsqrtps(to.xmm(), from.xmm());
    as.vsqrtpd(to.xmm(), from.xmm());
  });
}

void select_operation_on_two_vectors(Selector& s, const Node& node) {
  const bool swaps = is_commutative(node.op) && s.can_fold(node[0]);
  const Virtual a = s.use(node[swaps ? 1 : 0], kLowVectors);
  const Source b = s.source(node[swaps ? 0 : 1], Role::Input, kLowVectors);
  const Virtual to = s.define(&node, kLowVectors);
  s.emit([=, &node](Assembler& as) { write_lanewise(as, node.op, node.lane_type, to.xmm(), a.xmm(), b.get()); });
}

}  // namespace

void select_vector_node(Selector& s, const Node& node) {
  switch (node.op) {
    case Op::Load: return select_vector_load(s, node);
    case Op::Store: return select_vector_store(s, node);
    case Op::Broadcast: return select_broadcast(s, node);
    case Op::Reduce: return select_reduction(s, node);
    case Op::LaneNumbers: return select_lane_numbers(s, node);
    default:
      if (node.inputs.size() == 1 || node[1]->is_constant()) return select_operation_on_one_vector(s, node);
      return select_operation_on_two_vectors(s, node);
  }
}

}  // namespace ijen::x64
