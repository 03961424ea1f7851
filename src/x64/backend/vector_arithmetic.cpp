// The instructions that compute each lane of a vector from the same lanes of others.
#include <cmath>

#include "x64/backend/vectors.h"

#include "optimizer/ir/range.h"

namespace ijen::x64 {
namespace {

void write_lanewise(Assembler& as, Op op, BasicType type, const Xmm& to, const Xmm& a, const Operand& b) {
  auto by_type = [&](std::array<OnIntegers, 4> integers, OnFloats for_floats, OnFloats for_doubles) {
    if (type == BasicType::Float) return (as.*for_floats)(to, a, b);
    if (type == BasicType::Double) return (as.*for_doubles)(to, a, b);
    (as.*for_lanes(type, integers))(to, a, b);
  };
  auto on_bits = [&](OnIntegers for_avx2, OnIntegers for_avx512) {
    const OnIntegers instruction = has_full_avx512() ? for_avx512 : for_avx2;
    (as.*instruction)(to, a, b);
  };
  using A = Assembler;
  switch (op) {
    case Op::Add: return by_type({&A::vpaddb, &A::vpaddw, &A::vpaddd, &A::vpaddq}, &A::vaddps, &A::vaddpd);
    case Op::Sub: return by_type({&A::vpsubb, &A::vpsubw, &A::vpsubd, &A::vpsubq}, &A::vsubps, &A::vsubpd);
    case Op::Mul: return by_type({nullptr, &A::vpmullw, &A::vpmulld, &A::vpmullq}, &A::vmulps, &A::vmulpd);
    case Op::Div: return by_type({}, &A::vdivps, &A::vdivpd);
    case Op::Min: return by_type({&A::vpminsb, &A::vpminsw, &A::vpminsd, &A::vpminsq}, &A::vminps, &A::vminpd);
    case Op::Max: return by_type({&A::vpmaxsb, &A::vpmaxsw, &A::vpmaxsd, &A::vpmaxsq}, &A::vmaxps, &A::vmaxpd);
    case Op::And: return on_bits(&A::vpand, &A::vpandd);
    case Op::Or: return on_bits(&A::vpor, &A::vpord);
    default: return on_bits(&A::vpxor, &A::vpxord);
  }
}

// The second input may be in memory.
template <class Write>
void select_from_two(Selector& s, const Node& node, Write write) {
  const bool swaps = is_commutative(node.op) && s.can_fold(node[0]);
  const Virtual a = s.use(node[swaps ? 1 : 0], vector_registers());
  const Source b = s.source(node[swaps ? 0 : 1], Role::Input, vector_registers());
  const Virtual to = s.define(&node, vector_registers());
  s.emit([=](Assembler& as) { write(as, to.xmm(), a.xmm(), b.get()); });
}

bool holds_ints(const Node* longs) {
  if (longs->is(Op::Convert)) return !shape_of(longs->input(0)).is_floating();
  const Node* scalar = longs->is(Op::Broadcast) ? longs->input(0) : nullptr;
  return scalar != nullptr && ir::range_of(scalar).lies_within(ir::range_of(BasicType::Int));
}

// From the products of their halves, of which that of the upper two is too high to count.
void select_long_product_in_avx2(Selector& s, const Node& node) {
  const Virtual a = s.use(node[0], kLowVectors);
  const Virtual b = s.use(node[1], kLowVectors);
  const Virtual to = s.define(&node, kLowVectors);
  s.emit([=, size = shape_of(&node).size()](Assembler& as) {
    const Xmm upper = sized(xmm0, size);
    const Xmm other = sized(xmm1, size);
    as.vpsrlq(upper, a.xmm(), 32);
    as.vpmuludq(upper, upper, b.xmm());
    as.vpsrlq(other, b.xmm(), 32);
    as.vpmuludq(other, other, a.xmm());
    as.vpaddq(upper, upper, other);
    as.vpsllq(upper, upper, 32);
    as.vpmuludq(to.xmm(), a.xmm(), b.xmm());
    as.vpaddq(to.xmm(), to.xmm(), upper);
  });
}

constexpr uint8_t kUnordered = 3;

// This instruction orders the zeroes by their signs, but prefers a number to NaN.
void select_floating_extreme_in_avx512(Selector& s, const Node& node) {
  auto may_be_nan = [](const Node* lanes) {
    const Node* scalar = lanes->is(Op::Broadcast) ? lanes->input(0) : nullptr;
    return scalar == nullptr || !scalar->is_constant() || std::isnan(ir::floating_value(scalar));
  };
  const Virtual a = s.use(node[0]);
  const Virtual b = s.use(node[1]);
  const Virtual is_nan = s.temporary(Kind::Mask);
  const Virtual to = s.define_apart(&node);
  s.emit([=, &node](Assembler& as) {
    constexpr uint8_t kLesser = 0b0100, kGreater = 0b0101;
    const bool is_single = node.lane_type == BasicType::Float;
    auto keep_nans_of = [&](const Xmm& input) {
      if (is_single) {
        as.vcmpps(is_nan.mask(), input, input, kUnordered);
        as.vmovaps(to.xmm() | is_nan.mask(), input);
      } else {
        as.vcmppd(is_nan.mask(), input, input, kUnordered);
        as.vmovapd(to.xmm() | is_nan.mask(), input);
      }
    };
    const auto range = is_single ? &Assembler::vrangeps : &Assembler::vrangepd;
    (as.*range)(to.xmm(), a.xmm(), b.xmm(), node.is(Op::Min) ? kLesser : kGreater);
    if (may_be_nan(node[1])) keep_nans_of(b.xmm());
    if (may_be_nan(node[0])) keep_nans_of(a.xmm());
  });
}

// These instructions give their second operand for two zeroes and for NaN. So the operands are first ordered by the
// sign of one, to put the right zero second, and a NaN in the first place is taken afterwards.
void select_floating_extreme_in_avx2(Selector& s, const Node& node) {
  const Virtual a = s.use(node[0], kLowVectors);
  const Virtual b = s.use(node[1], kLowVectors);
  const Virtual to = s.define(&node, kLowVectors);
  s.emit([=, &node](Assembler& as) {
    const bool is_single = node.lane_type == BasicType::Float;
    const auto blend = is_single ? &Assembler::vblendvps : &Assembler::vblendvpd;
    const Xmm first = sized(xmm0, shape_of(&node).size());
    const Xmm second = sized(xmm1, shape_of(&node).size());
    (as.*blend)(node.is(Op::Min) ? first : second, a.xmm(), b.xmm(), a.xmm());
    (as.*blend)(node.is(Op::Min) ? second : first, b.xmm(), a.xmm(), a.xmm());
    write_lanewise(as, node.op, node.lane_type, second, first, second);
    if (is_single) {
      as.vcmpps(to.xmm(), first, first, kUnordered);
    } else {
      as.vcmppd(to.xmm(), first, first, kUnordered);
    }
    (as.*blend)(to.xmm(), second, first, to.xmm());
  });
}

// `Count` is a number, or a register with the count at its low end.
template <class Count>
void shift_all_alike(Assembler& as, Op op, BasicType type, const Xmm& to, const Xmm& from, const Count& count) {
  if (type == BasicType::Short) {
    if (op == Op::Shl) return as.vpsllw(to, from, count);
    return op == Op::Shr ? as.vpsraw(to, from, count) : as.vpsrlw(to, from, count);
  }
  if (type == BasicType::Int) {
    if (op == Op::Shl) return as.vpslld(to, from, count);
    return op == Op::Shr ? as.vpsrad(to, from, count) : as.vpsrld(to, from, count);
  }
  if (op == Op::Shl) return as.vpsllq(to, from, count);
  return op == Op::Shr ? as.vpsraq(to, from, count) : as.vpsrlq(to, from, count);
}

OnIntegers shift_by_vector(Op op, BasicType type) {
  using A = Assembler;
  switch (op) {
    case Op::Shl: return for_lanes<OnIntegers>(type, {nullptr, &A::vpsllvw, &A::vpsllvd, &A::vpsllvq});
    case Op::Shr: return for_lanes<OnIntegers>(type, {nullptr, &A::vpsravw, &A::vpsravd, &A::vpsravq});
    case Op::Ushr: return for_lanes<OnIntegers>(type, {nullptr, &A::vpsrlvw, &A::vpsrlvd, &A::vpsrlvq});
    default: return for_lanes<OnIntegers>(type, {nullptr, nullptr, &A::vprolvd, &A::vprolvq});
  }
}

}  // namespace

void select_lanewise(Selector& s, const Node& node) {
  select_from_two(s, node, [&node](Assembler& as, const Xmm& to, const Xmm& a, const Operand& b) {
    write_lanewise(as, node.op, node.lane_type, to, a, b);
  });
}

void select_lane_product(Selector& s, const Node& node) {
  if (node.lane_type != BasicType::Long) return select_lanewise(s, node);
  if (holds_ints(node[0]) && holds_ints(node[1]))
    return select_from_two(s, node,
                           [](Assembler& as, const Xmm& to, const Xmm& a, const Operand& b) { as.vpmuldq(to, a, b); });
  if (has_full_avx512()) return select_lanewise(s, node);
  select_long_product_in_avx2(s, node);
}

void select_lane_extreme(Selector& s, const Node& node) {
  if (!shape_of(&node).is_floating()) return select_lanewise(s, node);
  if (has_full_avx512()) return select_floating_extreme_in_avx512(s, node);
  select_floating_extreme_in_avx2(s, node);
}

void select_lane_shift(Selector& s, const Node& node) {
  if (node[1]->type == Type::Vector) {
    return select_from_two(s, node, [&node](Assembler& as, const Xmm& to, const Xmm& a, const Operand& counts) {
      (as.*shift_by_vector(node.op, node.lane_type))(to, a, counts);
    });
  }
  if (node[1]->is_constant()) {
    return select_from_register(s, node, vector_registers(), [&node](Assembler& as, const Xmm& to, const Xmm& from) {
      const auto count = static_cast<uint8_t>(node[1]->value);
      if (!node.is(Op::RotateLeft)) return shift_all_alike(as, node.op, node.lane_type, to, from, count);
      return node.lane_type == BasicType::Int ? as.vprold(to, from, count) : as.vprolq(to, from, count);
    });
  }
  const Virtual count = s.use(node[1]);
  select_from_register(s, node, vector_registers(), [=, &node](Assembler& as, const Xmm& to, const Xmm& from) {
    as.vmovd(xmm0, count.r32());
    shift_all_alike(as, node.op, node.lane_type, to, from, xmm0);
  });
}

void select_lane_function(Selector& s, const Node& node) {
  select_from_register(s, node, vector_registers(), [&node](Assembler& as, const Xmm& to, const Xmm& from) {
    using A = Assembler;
    const bool is_narrow = size_in_bytes(node.lane_type) == 4;
    const auto mode = static_cast<uint8_t>(node.value);
    switch (node.op) {
      case Op::Sqrt: return is_narrow ? as.vsqrtps(to, from) : as.vsqrtpd(to, from);
      case Op::LeadingZeros: return is_narrow ? as.vplzcntd(to, from) : as.vplzcntq(to, from);
      case Op::BitCount:
        return (as.*for_lanes<OnOneVector>(node.lane_type, {&A::vpopcntb, &A::vpopcntw, &A::vpopcntd, &A::vpopcntq}))(
            to, from);
      default:
        if (has_full_avx512()) return is_narrow ? as.vrndscaleps(to, from, mode) : as.vrndscalepd(to, from, mode);
        return is_narrow ? as.vroundps(to, from, mode) : as.vroundpd(to, from, mode);
    }
  });
}

void select_lane_multiply_add(Selector& s, const Node& node) {
  const Source addend = s.source(node[2], Role::Input, vector_registers());
  const Virtual a = s.use_late(node[0], vector_registers());
  const Source b = s.source(node[1], Role::LateInput, vector_registers());
  const Virtual to = s.define(&node, vector_registers());
  s.emit([=, is_single = node.lane_type == BasicType::Float](Assembler& as) {
    copy_value(as, to, addend);
    return is_single ? as.vfmadd231ps(to.xmm(), a.xmm(), b.get()) : as.vfmadd231pd(to.xmm(), a.xmm(), b.get());
  });
}

}  // namespace ijen::x64
