// The code of vector nodes, in AVX2. A vector with fewer lanes than would fit is in the low half of its register.
#include "x64/backend/emitter.h"

namespace ijen::x64 {
namespace {

using Xbyak::Ymm;

Ymm whole(const Reg& reg) { return Ymm(reg.getIdx()); }

// The half or the whole, as the node's lanes need.
Xmm sized_for(const ir::Node& node, const Reg& reg) {
  return node.lanes * size_in_bytes(node.lane_type) > 16 ? static_cast<Xmm>(whole(reg)) : Xmm(reg.getIdx());
}

void write_lanewise(Assembler& as, ir::Op op, BasicType lane_type, const Xmm& to, const Xmm& a, const Xmm& b) {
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
    case ir::Op::Add: return by_type({&A::vpaddb, &A::vpaddw, &A::vpaddd, &A::vpaddq}, &A::vaddps, &A::vaddpd);
    case ir::Op::Sub: return by_type({&A::vpsubb, &A::vpsubw, &A::vpsubd, &A::vpsubq}, &A::vsubps, &A::vsubpd);
    case ir::Op::Mul: return by_type({nullptr, &A::vpmullw, &A::vpmulld, &A::vpmuldq}, &A::vmulps, &A::vmulpd);
    case ir::Op::Div: return by_type({}, &A::vdivps, &A::vdivpd);
    case ir::Op::And: return as.vpand(to, a, b);
    case ir::Op::Or: return as.vpor(to, a, b);
    case ir::Op::Xor: return as.vpxor(to, a, b);
    case ir::Op::Min: return as.vpminsd(to, a, b);
    case ir::Op::Max: return as.vpmaxsd(to, a, b);
    case ir::Op::Shl:
      if (lane_type == BasicType::Long) return as.vpsllvq(to, a, b);
      return as.vpsllvd(to, a, b);
    case ir::Op::Ushr:
      if (lane_type == BasicType::Long) return as.vpsrlvq(to, a, b);
      return as.vpsrlvd(to, a, b);
    default: return as.vpsravd(to, a, b);
  }
}

void write_lane_conversion(Assembler& as, const ir::Node& node, const Reg& result, const Reg& input) {
  const Xmm to = sized_for(node, result);
  const Xmm from = sized_for(*node[0], input);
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
void shift_lanes(Assembler& as, const ir::Node& node, const Ymm& to, const Ymm& from, int count) {
  if (node.lane_type == BasicType::Long) {
    if (node.is(ir::Op::Shl)) return as.vpsllq(to, from, count);
    return as.vpsrlq(to, from, count);
  }
  if (node.is(ir::Op::Shl)) return as.vpslld(to, from, count);
  if (node.is(ir::Op::Ushr)) return as.vpsrld(to, from, count);
  as.vpsrad(to, from, count);
}

}  // namespace

void Emitter::write_vector_load(Node& node) {
  const Address from = ptr[address_of(node)];
  const Xmm to = sized_for(node, result(node));
  if (size_shift(node.memory_type) == size_shift(node.lane_type)) return as.vmovdqu(to, from);
  if (node.memory_type == BasicType::Byte) return as.vpmovsxbd(to, from);
  if (node.memory_type == BasicType::Char) return as.vpmovzxwd(to, from);
  as.vpmovsxwd(to, from);
}

void Emitter::write_vector_store(Node& node) {
  const Xmm value = sized_for(node, use(node[2]));
  const Address to = ptr[address_of(node)];
  if (size_shift(node.memory_type) == size_shift(node.lane_type)) return as.vmovdqu(to, value);
  // Packing saturates, so the bits that do not fit go first.
  const auto size = static_cast<int>(size_in_bytes(node.memory_type));
  as.vpslld(ymm0, whole(value), 32 - 8 * size);
  as.vpsrld(ymm0, ymm0, 32 - 8 * size);
  as.vextracti128(xmm1, ymm0, 1);
  as.vpackusdw(xmm0, xmm0, xmm1);
  if (size == 1) as.vpackuswb(xmm0, xmm0, xmm0);
  const int total = size * node.lanes;
  if (total == 16) return as.vmovdqu(to, xmm0);
  if (total == 8) return as.vmovq(to, xmm0);
  as.vmovd(to, xmm0);
}

void Emitter::write_broadcast(Node& node) {
  const Reg value = use(node[0]);
  const Ymm to = whole(result(node));
  if (!value.isXMM()) as.vmovq(xmm0, value.cvt64());
  const Xmm from = value.isXMM() ? as_xmm(value) : xmm0;
  switch (size_in_bytes(node.lane_type)) {
    case 1: return as.vpbroadcastb(to, from);
    case 2: return as.vpbroadcastw(to, from);
    case 4: return as.vpbroadcastd(to, from);
    default: return as.vpbroadcastq(to, from);
  }
}

// Folds the upper half of the lanes into the lower, until one lane is left.
void Emitter::write_reduction(Node& node) {
  const Xmm lanes = sized_for(node, use(node[0]));
  const Reg to = result(node);
  auto fold = [&] { write_lanewise(as, static_cast<Op>(node.value), node.lane_type, xmm0, xmm0, xmm1); };
  as.vmovdqa(xmm0, as_xmm(lanes));
  if (lanes.isYMM()) {
    as.vextracti128(xmm1, whole(lanes), 1);
    fold();
  }
  as.vpshufd(xmm1, xmm0, 0b01'00'11'10);
  fold();
  if (node.type == Type::Long) return as.vmovq(to.cvt64(), xmm0);
  as.vpshufd(xmm1, xmm0, 0b10'11'00'01);
  fold();
  as.vmovd(to.cvt32(), xmm0);
}

void Emitter::write_vector_node(Node& node) {
  switch (node.op) {
    case Op::Load: return write_vector_load(node);
    case Op::Store: return write_vector_store(node);
    case Op::Broadcast: return write_broadcast(node);
    case Op::Reduce: return write_reduction(node);
    case Op::LaneNumbers: {
      const Ymm to = whole(result(node));
      as.mov(rax, 0x07'06'05'04'03'02'01'00);
      as.vmovq(xmm0, rax);
      return as.vpmovzxbd(to, xmm0);
    }
    default: break;
  }

  const Reg a = use(node[0]);
  if (node.is(Op::Convert)) return write_lane_conversion(as, node, result(node), a);
  if (node.is(Op::Sqrt)) {
    const Ymm to = whole(result(node));
    if (node.lane_type == BasicType::Float) return as.vsqrtps(to, whole(a));
    return as.vsqrtpd(to, whole(a));
  }
  if (const std::optional<int32_t> count = immediate(node[1]))
    return shift_lanes(as, node, whole(result(node)), whole(a), *count);
  const Reg b = use(node[1]);
  write_lanewise(as, node.op, node.lane_type, sized_for(node, result(node)), sized_for(node, a), sized_for(node, b));
}

}  // namespace ijen::x64
