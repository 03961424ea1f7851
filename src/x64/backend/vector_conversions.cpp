// The instructions that change the type of the lanes of a vector, and keep their number.
#include "x64/backend/vectors.h"

namespace ijen::x64 {
namespace {

// Each table is by the narrower size, and then by the wider.
OnOneVector extension_for(const Node& node) {
  using A = Assembler;
  using Row = std::array<OnOneVector, 4>;
  constexpr std::array<Row, 4> kWithSign = {Row{nullptr, &A::vpmovsxbw, &A::vpmovsxbd, &A::vpmovsxbq},
                                            Row{nullptr, nullptr, &A::vpmovsxwd, &A::vpmovsxwq},
                                            Row{nullptr, nullptr, nullptr, &A::vpmovsxdq}};
  constexpr std::array<Row, 4> kWithZeroes = {Row{nullptr, &A::vpmovzxbw, &A::vpmovzxbd, &A::vpmovzxbq},
                                              Row{nullptr, nullptr, &A::vpmovzxwd, &A::vpmovzxwq},
                                              Row{nullptr, nullptr, nullptr, &A::vpmovzxdq}};
  return for_lanes(node.lane_type, for_lanes(node[0]->lane_type, node.is(Op::ZeroExtend) ? kWithZeroes : kWithSign));
}

ToOperand narrowing_for(const Node& node) {
  using A = Assembler;
  using Row = std::array<ToOperand, 4>;
  constexpr std::array<Row, 4> kNarrowings = {Row{nullptr, &A::vpmovwb, &A::vpmovdb, &A::vpmovqb},
                                              Row{nullptr, nullptr, &A::vpmovdw, &A::vpmovqw},
                                              Row{nullptr, nullptr, nullptr, &A::vpmovqd}};
  return for_lanes(node[0]->lane_type, for_lanes(node.lane_type, kNarrowings));
}

// It reads only as many bytes as it extends, so a load of any size can be folded into it.
void select_extension(Selector& s, const Node& node) {
  const OnOneVector instruction = extension_for(node);
  const Node& input = *node[0];
  if (!s.can_cover_load(&input) || input.state != nullptr || input.access_mask() != nullptr ||
      shape_of(&node).size() < 16) {
    return select_from_register(s, node, vector_registers(),
                                [=](Assembler& as, const Xmm& to, const Xmm& from) { (as.*instruction)(to, from); });
  }
  const Memory place = s.address_of(input);
  const Virtual to = s.define(&node, vector_registers());
  s.emit([=](Assembler& as) { (as.*instruction)(to.xmm(), ptr[place.get()]); });
}

// Each half gathers the bytes that it keeps at their final place, and then the halves are joined.
void select_narrowing_in_avx2(Selector& s, const Node& node) {
  constexpr int kHalf = 16, kZero = 0x80;
  const LaneShape from = shape_of(node[0]);
  const int kept = shape_of(&node).lane_size();
  const Literal picks = literal_of_bytes(s, from.size(), [&](int at) {
    const int source = at % kHalf / kept * from.lane_size() + at % kept;
    return source / kHalf == at / kHalf ? source % kHalf : kZero;
  });
  select_from_register(s, node, kLowVectors, [=](Assembler& as, const Xmm& to, const Xmm& wide) {
    if (!wide.isYMM()) return as.vpshufb(to, wide, picks.get());
    as.vpshufb(ymm0, wide, picks.get());
    as.vextracti128(xmm1, ymm0, 1);
    as.vpor(to, xmm0, xmm1);
  });
}

void write_floating_conversion(Assembler& as, const Node& node, const Xmm& to, const Xmm& from) {
  constexpr uint8_t kToNearest = 0;
  if (node.is(Op::FromFloat16)) return as.vcvtph2ps(to, from);
  if (node.is(Op::ToFloat16)) return as.vcvtps2ph(to, from, kToNearest);
  const BasicType source = node[0]->lane_type;
  const bool is_from_float = source == BasicType::Float;
  switch (node.lane_type) {
    case BasicType::Int: return is_from_float ? as.vcvttps2dq(to, from) : as.vcvttpd2dq(to, from);
    case BasicType::Long: return is_from_float ? as.vcvttps2qq(to, from) : as.vcvttpd2qq(to, from);
    case BasicType::Float:
      if (source == BasicType::Double) return as.vcvtpd2ps(to, from);
      return source == BasicType::Int ? as.vcvtdq2ps(to, from) : as.vcvtqq2ps(to, from);
    default:
      if (is_from_float) return as.vcvtps2pd(to, from);
      return source == BasicType::Int ? as.vcvtdq2pd(to, from) : as.vcvtqq2pd(to, from);
  }
}

}  // namespace

void select_lane_conversion(Selector& s, const Node& node) {
  const LaneShape from = shape_of(node[0]);
  const LaneShape to = shape_of(&node);
  if (from.is_floating() || to.is_floating()) {
    return select_from_register(s, node, vector_registers(),
                                [&node](Assembler& as, const Xmm& result, const Xmm& input) {
                                  write_floating_conversion(as, node, result, input);
                                });
  }
  if (to.lane_size() > from.lane_size()) return select_extension(s, node);
  if (!has_full_avx512()) return select_narrowing_in_avx2(s, node);
  select_from_register(s, node, mir::kAnyRegister, [&node](Assembler& as, const Xmm& result, const Xmm& input) {
    (as.*narrowing_for(node))(result, input);
  });
}

}  // namespace ijen::x64
