// The instructions that make masks, and those that choose by them.
#include <algorithm>

#include "x64/backend/vectors.h"

namespace ijen::x64 {
namespace {

using ir::Relation;
using Xbyak::Opmask;

// The immediate of vcmpps. Its bit 3 turns the answer for NaN around.
uint8_t floating_predicate(ir::Test test) {
  constexpr uint8_t kEqual = 0x00, kLess = 0x01, kLessOrEqual = 0x02, kUnequal = 0x0c, kGreaterOrEqual = 0x0d,
                    kGreater = 0x0e;
  constexpr uint8_t kOtherAnswerForNan = 0x08;
  const uint8_t for_nan = test.if_unordered ? kOtherAnswerForNan : 0;
  switch (test.relation) {
    case Relation::Eq: return kEqual ^ for_nan;
    case Relation::Ne: return kUnequal ^ for_nan;
    case Relation::Lt: return kLess ^ for_nan;
    case Relation::Le: return kLessOrEqual ^ for_nan;
    case Relation::Gt: return kGreater ^ for_nan;
    default: return kGreaterOrEqual ^ for_nan;
  }
}

// The immediate of vpcmpd and vpcmpud.
uint8_t integer_predicate(Relation relation) {
  switch (relation) {
    case Relation::Eq: return 0;
    case Relation::Lt:
    case Relation::Below: return 1;
    case Relation::Le:
    case Relation::NotAbove: return 2;
    case Relation::Ne: return 4;
    case Relation::Ge:
    case Relation::NotBelow: return 5;
    default: return 6;
  }
}

// `To` is a mask register or a vector register.
template <class To>
void compare_floating_lanes(Assembler& as, const Node& node, const To& to, const Xmm& a, const Operand& b) {
  const uint8_t predicate = floating_predicate(node.test);
  return node.lane_type == BasicType::Int ? as.vcmpps(to, a, b, predicate) : as.vcmppd(to, a, b, predicate);
}

void compare_into_mask(Assembler& as, const Node& node, const Opmask& to, const Xmm& a, const Operand& b) {
  using A = Assembler;
  using Comparison = void (Assembler::*)(const Opmask&, const Xmm&, const Operand&, uint8_t);
  if (compares_floating(node)) return compare_floating_lanes(as, node, to, a, b);
  const Comparison instruction =
      is_signed_order(node.test.relation)
          ? for_lanes<Comparison>(node.lane_type, {&A::vpcmpb, &A::vpcmpw, &A::vpcmpd, &A::vpcmpq})
          : for_lanes<Comparison>(node.lane_type, {&A::vpcmpub, &A::vpcmpuw, &A::vpcmpud, &A::vpcmpuq});
  (as.*instruction)(to, a, b, integer_predicate(node.test.relation));
}

void spread_mask(Assembler& as, BasicType type, const Xmm& to, const Opmask& from) {
  using A = Assembler;
  using Spreading = void (Assembler::*)(const Xmm&, const Opmask&);
  (as.*for_lanes<Spreading>(type, {&A::vpmovm2b, &A::vpmovm2w, &A::vpmovm2d, &A::vpmovm2q}))(to, from);
}

bool is_logic(const Node& node) { return node.is(Op::And) || node.is(Op::Or) || node.is(Op::Xor); }

// Such a mask is quicker to compute again in mask registers than to fetch from its vector.
bool is_made_of_comparisons(const Node& mask, const ir::Block* block, int depth = 3) {
  if (mask.block != block) return false;
  if (mask.is(Op::CompareLanes)) return true;
  if (depth == 0 || !(mask.is(Op::Convert) || is_logic(mask))) return false;
  return std::ranges::all_of(mask.inputs,
                             [&](const Node* input) { return is_made_of_comparisons(*input, block, depth - 1); });
}

ValueId compute_in_mask_registers(Selector& s, const Node& mask) {
  if (mask.is(Op::Convert)) return compute_in_mask_registers(s, *mask[0]);  // They have a bit for lanes of any size.
  const ValueId result = s.new_value(Kind::Mask);
  if (mask.is(Op::CompareLanes)) {
    const Virtual a = s.use(mask[0]);
    const Source b = s.anywhere(mask[1]);
    const Virtual to = s.define(result);
    s.emit([=, &mask](Assembler& as) { compare_into_mask(as, mask, to.mask(), a.xmm(), b.get()); });
    return result;
  }
  const ValueId first = compute_in_mask_registers(s, *mask[0]);
  const ValueId second = compute_in_mask_registers(s, *mask[1]);
  const Virtual a = s.use(first);
  const Virtual b = s.use(second);
  const Virtual to = s.define(result);
  s.emit([=, op = mask.op](Assembler& as) {
    if (op == Op::And) return as.kandq(to.mask(), a.mask(), b.mask());
    return op == Op::Or ? as.korq(to.mask(), a.mask(), b.mask()) : as.kxorq(to.mask(), a.mask(), b.mask());
  });
  return result;
}

// The lanes beyond a short vector have given bits too.
void clear_bits_beyond(Assembler& as, const Reg64& bits, int lanes) {
  if (lanes == 32) return as.mov(bits.cvt32(), bits.cvt32());
  if (lanes < 32) as.and_(bits.cvt32(), (uint32_t{1} << lanes) - 1);
}

}  // namespace

ValueId select_mask_register(Selector& s, const Node& mask) {
  if (is_made_of_comparisons(mask, &s.block())) return compute_in_mask_registers(s, mask);
  const ValueId result = s.new_value(Kind::Mask);
  const Virtual from = s.use(&mask);
  const Virtual to = s.define(result);
  s.emit([=, type = mask.lane_type](Assembler& as) {
    using A = Assembler;
    using Gathering = void (Assembler::*)(const Opmask&, const Xmm&);
    (as.*for_lanes<Gathering>(type, {&A::vpmovb2m, &A::vpmovw2m, &A::vpmovd2m, &A::vpmovq2m}))(to.mask(), from.xmm());
  });
  return result;
}

// AVX2's comparisons give a vector at once, so they are used wherever they serve.
void select_lane_comparison(Selector& s, const Node& node) {
  const Relation relation = node.test.relation;
  const bool is_floating = compares_floating(node);
  const bool is_in_avx2 =
      is_floating || relation == Relation::Eq || relation == Relation::Lt || relation == Relation::Gt;
  if (!is_in_avx2 || shape_of(&node).size() > 32) {
    const Virtual mask = s.use(compute_in_mask_registers(s, node));
    const Virtual to = s.define(&node);
    return s.emit([=, type = node.lane_type](Assembler& as) { spread_mask(as, type, to.xmm(), mask.mask()); });
  }
  const bool swaps = !is_floating && relation == Relation::Lt;
  const Virtual a = s.use(node[swaps ? 1 : 0], kLowVectors);
  const Source b = s.source(node[swaps ? 0 : 1], Role::Input, kLowVectors);
  const Virtual to = s.define(&node, kLowVectors);
  s.emit([=, &node](Assembler& as) {
    using A = Assembler;
    if (is_floating) return compare_floating_lanes(as, node, to.xmm(), a.xmm(), b.get());
    const OnIntegers instruction =
        relation == Relation::Eq
            ? for_lanes<OnIntegers>(node.lane_type, {&A::vpcmpeqb, &A::vpcmpeqw, &A::vpcmpeqd, &A::vpcmpeqq})
            : for_lanes<OnIntegers>(node.lane_type, {&A::vpcmpgtb, &A::vpcmpgtw, &A::vpcmpgtd, &A::vpcmpgtq});
    (as.*instruction)(to.xmm(), a.xmm(), b.get());
  });
}

void select_blend(Selector& s, const Node& node) {
  if (shape_of(&node).size() <= 32) {
    const Virtual mask = s.use(node[0], kLowVectors);
    const Source if_so = s.source(node[1], Role::Input, kLowVectors);
    const Virtual if_not = s.use(node[2], kLowVectors);
    const Virtual to = s.define(&node, kLowVectors);
    return s.emit([=](Assembler& as) { as.vpblendvb(to.xmm(), if_not.xmm(), if_so.get(), mask.xmm()); });
  }
  const Virtual mask = s.use(select_mask_register(s, *node[0]));
  const Source if_so = s.source(node[1]);
  const Virtual if_not = s.use(node[2]);
  const Virtual to = s.define(&node);
  s.emit([=, type = node.lane_type](Assembler& as) {
    using A = Assembler;
    const auto blend = for_lanes<OnIntegers>(type, {&A::vpblendmb, &A::vpblendmw, &A::vpblendmd, &A::vpblendmq});
    (as.*blend)(to.xmm() | mask.mask(), if_not.xmm(), if_so.get());
  });
}

void select_mask_bits(Selector& s, const Node& node) {
  const LaneShape shape = shape_of(&node);
  if (shape.size() > 32) {
    const Virtual mask = s.use(select_mask_register(s, *node[0]));
    const Virtual to = s.define(&node);
    return s.emit([=](Assembler& as) {
      as.kmovq(to.r64(), mask.mask());
      clear_bits_beyond(as, to.r64(), shape.lanes);
    });
  }
  const Virtual mask = s.use(node[0], kLowVectors);
  const Virtual to = s.define(&node);
  s.emit([=](Assembler& as) {
    switch (shape.lane_size()) {
      case 1: as.vpmovmskb(to.r32(), mask.xmm()); break;
      case 2:
        if (shape.size() == 32) as.vextracti128(xmm0, as_wide(mask.xmm()), 1);
        as.vpacksswb(xmm0, sized(mask.xmm(), 16), xmm0);
        as.vpmovmskb(to.r32(), xmm0);
        break;
      case 4: as.vmovmskps(to.r32(), mask.xmm()); break;
      default: as.vmovmskpd(to.r32(), mask.xmm()); break;
    }
    if (shape.size() < 16 || shape.lane_size() == 2) clear_bits_beyond(as, to.r64(), shape.lanes);
  });
}

void select_mask_of_bits(Selector& s, const Node& node) {
  const Virtual bits = s.use(node[0]);
  const Virtual to = s.define(&node);
  s.emit([=, type = node.lane_type](Assembler& as) {
    as.kmovq(k0, bits.r64());
    spread_mask(as, type, to.xmm(), k0);
  });
}

}  // namespace ijen::x64
