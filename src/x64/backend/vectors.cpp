// Which vector nodes have instructions, and where each is selected.
#include "x64/backend/vectors.h"

#include "x64/backend/selections.h"

namespace ijen {
namespace {

using ir::Op;

// AVX2 has no shifts of shorts by a vector of counts, and none of longs with their signs. Nothing shifts bytes.
bool has_shift(const ir::Node& node) {
  if (node.lane_type == BasicType::Byte) return false;
  if (x64::has_full_avx512()) return true;
  if (node.lane_type == BasicType::Short) return node[1]->type != ir::Type::Vector;
  return node.lane_type == BasicType::Int || !node.is(Op::Shr);
}

bool has_conversion(const ir::Node& node) {
  const ir::LaneShape from = ir::shape_of(node[0]);
  const ir::LaneShape to = ir::shape_of(&node);
  const bool has_longs = from.type == BasicType::Long || to.type == BasicType::Long;
  return from.is_floating() == to.is_floating() || !has_longs || x64::has_full_avx512();
}

bool has_comparison(const ir::Node& node) {
  const ir::Relation relation = node.test.relation;
  return x64::has_full_avx512() || ir::compares_floating(node) || relation == ir::Relation::Eq ||
         relation == ir::Relation::Lt || relation == ir::Relation::Gt;
}

}  // namespace

bool ir::target_has_instructions_for(const Node& node) {
  const bool has_avx512 = x64::has_full_avx512();
  const LaneShape shape = shape_of(&node);
  switch (node.op) {
    case Op::Load:
    case Op::Store:
      if (node.access_mask() == nullptr) return shape.size() >= 2;
      return shape.size() >= 16 && (has_avx512 || shape.lane_size() >= 4);
    case Op::Mul: return shape.type != BasicType::Byte;
    case Op::Div:
    case Op::Sqrt:
    case Op::Round:
    case Op::MultiplyAdd: return shape.is_floating();
    case Op::Min:
    case Op::Max: return has_avx512 || shape.type != BasicType::Long;
    case Op::Shl:
    case Op::Shr:
    case Op::Ushr: return has_shift(node);
    case Op::RotateLeft:
    case Op::LeadingZeros: return has_avx512 && shape.lane_size() >= 4;
    case Op::Convert:
    case Op::Truncate: return has_conversion(node);
    case Op::CompareLanes: return has_comparison(node);
    case Op::Shuffle:
      if (shape.lane_size() == 8) return has_avx512 && shape.size() > 16;
      return has_avx512 || shape.lane_size() != 2;
    case Op::BitCount:
    case Op::MaskOfBits: return has_avx512;
    case Op::CompressLanes:
    case Op::ExpandLanes: return has_avx512 && shape.size() >= 16;
    case Op::Neg:
    case Op::Abs:
    case Op::TrailingZeros: return false;
    default: return true;
  }
}

void x64::select_vector_node(Selector& s, const Node& node) {
  switch (node.op) {
    case Op::Load: return select_vector_load(s, node);
    case Op::Store: return select_vector_store(s, node);
    case Op::Broadcast: return select_broadcast(s, node);
    case Op::LaneNumbers: return select_lane_numbers(s, node);
    case Op::Reinterpret: return select_vector_reinterpretation(s, node);
    case Op::Part: return select_part(s, node);
    case Op::FirstLane: return select_first_lane(s, node);
    case Op::ReverseBytes: return select_byte_reversal(s, node);
    case Op::Shuffle: return select_shuffle(s, node);
    case Op::CompressLanes:
    case Op::ExpandLanes: return select_move_by_mask(s, node);
    case Op::Add:
    case Op::Sub:
    case Op::Div:
    case Op::And:
    case Op::Or:
    case Op::Xor: return select_lanewise(s, node);
    case Op::Mul: return select_lane_product(s, node);
    case Op::Min:
    case Op::Max: return select_lane_extreme(s, node);
    case Op::Shl:
    case Op::Shr:
    case Op::Ushr:
    case Op::RotateLeft: return select_lane_shift(s, node);
    case Op::Sqrt:
    case Op::Round:
    case Op::BitCount:
    case Op::LeadingZeros: return select_lane_function(s, node);
    case Op::MultiplyAdd: return select_lane_multiply_add(s, node);
    case Op::Convert:
    case Op::ZeroExtend:
    case Op::Truncate:
    case Op::FromFloat16:
    case Op::ToFloat16: return select_lane_conversion(s, node);
    case Op::CompareLanes: return select_lane_comparison(s, node);
    case Op::Blend: return select_blend(s, node);
    case Op::MaskBits: return select_mask_bits(s, node);
    case Op::MaskOfBits: return select_mask_of_bits(s, node);
    default: fatal("the back end has no instructions for a vector node");
  }
}

}  // namespace ijen
