// What each of VectorSupport's methods becomes.
#include <algorithm>
#include <array>

#include "machine/cpu.h"
#include "optimizer/builder/vector_call.h"

namespace ijen::ir {
namespace {

// Nothing for one that has no node of its own.
std::optional<Op> op_for(VectorCode code) {
  switch (code) {
    case VectorCode::Abs: return Op::Abs;
    case VectorCode::Neg: return Op::Neg;
    case VectorCode::Sqrt: return Op::Sqrt;
    case VectorCode::BitCount: return Op::BitCount;
    case VectorCode::TrailingZeros: return Op::TrailingZeros;
    case VectorCode::LeadingZeros: return Op::LeadingZeros;
    case VectorCode::ReverseBytes: return Op::ReverseBytes;
    case VectorCode::Add: return Op::Add;
    case VectorCode::Sub: return Op::Sub;
    case VectorCode::Mul: return Op::Mul;
    case VectorCode::Div: return Op::Div;
    case VectorCode::Min: return Op::Min;
    case VectorCode::Max: return Op::Max;
    case VectorCode::And: return Op::And;
    case VectorCode::Or: return Op::Or;
    case VectorCode::Xor: return Op::Xor;
    case VectorCode::ShiftLeft: return Op::Shl;
    case VectorCode::ShiftRight: return Op::Shr;
    case VectorCode::UnsignedShiftRight: return Op::Ushr;
    case VectorCode::RotateLeft:
    case VectorCode::RotateRight: return Op::RotateLeft;
    default: return std::nullopt;
  }
}

Test test_for(int64_t condition) {
  using vector_api::Condition;
  const bool is_unsigned = (condition & vector_api::kUnsignedCondition) != 0;
  switch (static_cast<Condition>(condition & ~vector_api::kUnsignedCondition)) {
    case Condition::Equal: return Relation::Eq;
    case Condition::Unequal: return {Relation::Ne, true};
    case Condition::Less: return is_unsigned ? Relation::Below : Relation::Lt;
    case Condition::LessOrEqual: return is_unsigned ? Relation::NotAbove : Relation::Le;
    case Condition::Greater: return is_unsigned ? Relation::Above : Relation::Gt;
    default: return is_unsigned ? Relation::NotBelow : Relation::Ge;
  }
}

}  // namespace

Op MethodBuilder::VectorCall::op_or_fail(VectorCode code) {
  const std::optional<Op> op = op_for(code);
  if (!op) lanes_.fail();
  return op.value_or(Op::Add);
}

Node* MethodBuilder::VectorCall::from_bits() {
  const Species species = next_species();
  Node* bits = next();
  const bool has_bit_for_each_lane = vector_api::operations_take_masks() && next_number() != 0;
  return box(has_bit_for_each_lane ? lanes_.mask_of_bits(species.shape, bits) : broadcast_coerced(bits, species.shape),
             species);
}

Node* MethodBuilder::VectorCall::add_index() {
  const Species species = next_species();
  Node* vector = next_vector(species);
  Node* scale = next();
  const Type type = ir::type_of(species.shape.type);
  Node* scales = lanes_.broadcast(species.shape, type == Type::Int ? scale : scalar(Op::Convert, type, {scale}));
  return box(lanes_.binary(Op::Add, vector, lanes_.binary(Op::Mul, lanes_.lane_numbers(species.shape), scales)),
             species);
}

// The caller has found that the limit is within the lanes.
Node* MethodBuilder::VectorCall::mask_of_range() {
  const Species species = next_species();
  Node* offset = next();
  Node* count = broadcast_coerced(scalar(Op::Sub, Type::Long, {next(), offset}), species.shape);
  return box(lanes_.compare(Relation::Lt, lanes_.lane_numbers(species.shape), count), species);
}

Node* MethodBuilder::VectorCall::unary() {
  const Op op = op_or_fail(next_code());
  const Kinds kinds = next_kinds();
  Node* a = next_vector(kinds.vector);
  return box_masked(lanes_.unary(op, a), a, kinds);
}

// The count is an Int or a vector.
Node* MethodBuilder::VectorCall::shifted(VectorCode code, Node* a, Node* count) {
  const LaneShape shape = shape_of(a);
  const bool goes_back = code == VectorCode::RotateRight;
  if (count->type == Type::Vector) {
    if (goes_back) count = lanes_.unary(Op::Neg, count);
    const bool is_constant = count->is(Op::Broadcast) && count->input(0)->is_constant();
    if (!is_constant) count = lanes_.binary(Op::And, count, lanes_.constant(shape, shape.lane_bits() - 1));
  } else {
    if (goes_back) count = scalar(Op::Neg, Type::Int, {count});
    count = scalar(Op::And, Type::Int, {count, graph_.int_constant(shape.lane_bits() - 1)});
  }
  return lanes_.shift(op_or_fail(code), a, count);
}

Node* MethodBuilder::VectorCall::combined(VectorCode code, Node* a, Node* b) {
  switch (code) {
    case VectorCode::UnsignedMin: return lanes_.blend(lanes_.compare(Relation::Below, a, b), a, b);
    case VectorCode::UnsignedMax: return lanes_.blend(lanes_.compare(Relation::Above, a, b), a, b);
    case VectorCode::SaturatingAdd: return lanes_.saturate(Op::Add, a, b);
    case VectorCode::SaturatingSub: return lanes_.saturate(Op::Sub, a, b);
    case VectorCode::UnsignedSaturatingAdd: return lanes_.saturate_unsigned(Op::Add, a, b);
    case VectorCode::UnsignedSaturatingSub: return lanes_.saturate_unsigned(Op::Sub, a, b);
    default: break;
  }
  const Op op = op_or_fail(code);
  return is_shift(op) || op == Op::RotateLeft ? shifted(code, a, b) : lanes_.binary(op, a, b);
}

Node* MethodBuilder::VectorCall::binary() {
  const VectorCode code = next_code();
  const Kinds kinds = next_kinds();
  Node* a = next_vector(kinds.vector);
  return box_masked(combined(code, a, next_vector(kinds.vector)), a, kinds);
}

Node* MethodBuilder::VectorCall::ternary() {
  if (next_code() != VectorCode::MultiplyAdd) lanes_.fail();
  const Kinds kinds = next_kinds();
  Node* a = next_vector(kinds.vector);
  Node* b = next_vector(kinds.vector);
  return box_masked(lanes_.multiply_add(a, b, next_vector(kinds.vector)), a, kinds);
}

Node* MethodBuilder::VectorCall::shift_by_int() {
  const VectorCode code = next_code();
  const Kinds kinds = next_kinds();
  Node* a = next_vector(kinds.vector);
  return box_masked(shifted(code, a, next()), a, kinds);
}

Node* MethodBuilder::VectorCall::reduction() {
  const Op op = op_or_fail(next_code());
  const Kinds kinds = next_kinds();
  Node* vector = next_vector(kinds.vector);
  if (Node* mask = next_optional_mask(kinds))
    vector = lanes_.blend(mask, vector, lanes_.identity(op, kinds.vector.shape));
  return coerced(lanes_.reduce(op, vector));
}

Node* MethodBuilder::VectorCall::extract() {
  const Species species = next_species();
  Node* vector = next_vector(species);
  Node* number = next();
  if (species.payload == Payload::Mask) {
    Node* moved = scalar(Op::Ushr, Type::Long, {lanes_.mask_bits(vector), number});
    return scalar(Op::And, Type::Long, {moved, graph_.long_constant(1)});
  }
  if (number->is_constant()) return coerced(lanes_.lane(vector, static_cast<int>(number->value) & (vector->lanes - 1)));
  return coerced(lanes_.lane(lanes_.shuffle(vector, numbers_of(number, species.shape)), 0));
}

Node* MethodBuilder::VectorCall::numbers_of(Node* number, LaneShape shape) {
  return broadcast_coerced(coerced(number), shape.integers());
}

Node* MethodBuilder::VectorCall::insert() {
  const Species species = next_species();
  Node* vector = next_vector(species);
  Node* numbers = numbers_of(next(), species.shape);
  Node* mask = lanes_.compare(Relation::Eq, lanes_.lane_numbers(species.shape.integers()), numbers);
  return box(lanes_.blend(mask, broadcast_coerced(next(), species.shape), vector), species);
}

Node* MethodBuilder::VectorCall::compare() {
  const Test test = test_for(next_number());
  const Kinds kinds = next_kinds(true);
  Node* a = next_vector(kinds.vector);
  Node* result = lanes_.compare(test, a, next_vector(kinds.vector));
  Node* mask = next_optional_mask(kinds);
  return box(mask != nullptr ? lanes_.binary(Op::And, result, mask) : result, kinds.mask);
}

// Whether any lane is set, or whether all are.
Node* MethodBuilder::VectorCall::test() {
  const bool asks_for_any = next_number() == static_cast<int>(vector_api::Condition::Unequal);
  const Species species = next_species();
  Node* bits = lanes_.mask_bits(next_vector(species));
  if (lanes_.has_failed()) return nullptr;
  if (asks_for_any) return builder_.as_boolean(Relation::Ne, bits, graph_.long_constant(0));
  const auto all = static_cast<int64_t>(UINT64_MAX >> (64 - species.shape.lanes));
  return builder_.as_boolean(Relation::Eq, bits, graph_.long_constant(all));
}

Node* MethodBuilder::VectorCall::mask_reduction() {
  const VectorCode code = next_code();
  const Species species = next_species();
  if (!cpu().has_bit_instructions) lanes_.fail();
  Node* bits = lanes_.mask_bits(next_vector(species));
  if (code == VectorCode::MaskToLong) return bits;
  Node* answer = nullptr;
  if (code == VectorCode::TrueCount) {
    answer = scalar(Op::BitCount, Type::Int, {bits});
  } else if (code == VectorCode::FirstTrue) {
    answer = scalar(Op::Min, Type::Int,
                    {scalar(Op::TrailingZeros, Type::Int, {bits}), graph_.int_constant(species.shape.lanes)});
  } else {
    answer = scalar(Op::Sub, Type::Int, {graph_.int_constant(63), scalar(Op::LeadingZeros, Type::Int, {bits})});
  }
  return builder_.result_type() == Type::Long ? coerced(answer) : answer;
}

Node* MethodBuilder::VectorCall::blend() {
  const Kinds kinds = next_kinds(true);
  Node* a = next_vector(kinds.vector);
  Node* b = next_vector(kinds.vector);
  return box(lanes_.blend(next_vector(kinds.mask), b, a), kinds.vector);
}

// Numbers beyond the lanes wrap around, where the caller has not refused them.
Node* MethodBuilder::VectorCall::box_shuffled(Node* vector, Node* numbers, const Kinds& kinds) {
  const LaneShape shape = kinds.vector.shape.integers();
  numbers = lanes_.convert(numbers, shape.type);
  numbers = lanes_.binary(Op::And, numbers, lanes_.constant(shape, shape.lanes - 1));
  Node* shuffled = lanes_.shuffle(vector, numbers);
  return box_masked(shuffled, lanes_.constant(kinds.vector.shape, 0), kinds);
}

Node* MethodBuilder::VectorCall::rearrange() {
  Class* vector_class = next_class();
  Class* shuffle_class = next_class();
  Class* mask_class = vector_api::operations_take_masks() ? next_class() : nullptr;
  const LaneShape shape = next_shape();
  const Kinds kinds{species_of(vector_class, shape), species_of(mask_class, shape)};
  Node* vector = next_vector(kinds.vector);
  return box_shuffled(vector, next_vector(species_of(shuffle_class, shape)), kinds);
}

Node* MethodBuilder::VectorCall::select_from() {
  const Kinds kinds = next_kinds();
  if (kinds.vector.shape.is_floating()) lanes_.fail();
  Node* numbers = next_vector(kinds.vector);
  return box_shuffled(next_vector(kinds.vector), numbers, kinds);
}

Node* MethodBuilder::VectorCall::shuffle_to_vector() {
  Class* vector_class = next_class();
  const Class* element = next_class();
  Class* shuffle_class = next_class();
  Node* shuffle = next();
  const LaneShape shape = shape_for(element, next_number());
  return box(lanes_.convert(unbox(shuffle, species_of(shuffle_class, shape)), shape.type),
             species_of(vector_class, shape));
}

Node* MethodBuilder::VectorCall::move_by_mask() {
  const VectorCode code = next_code();
  const Kinds kinds = next_kinds();
  Node* object = next();
  Node* mask = next_vector(kinds.mask);
  if (code != VectorCode::CompressMask) {
    const Op op = code == VectorCode::Compress ? Op::CompressLanes : Op::ExpandLanes;
    return box(lanes_.move_by_mask(op, unbox(object, kinds.vector), mask), kinds.vector);
  }
  return box(lanes_.move_by_mask(Op::CompressLanes, mask, mask), kinds.mask);
}

// Lanes that do not fit are dropped, and those that are missing are zero.
Node* MethodBuilder::VectorCall::convert() {
  const VectorCode code = next_code();
  const Species from = next_species();
  const Species to = next_species();
  Node* vector = next_vector(from);
  if (code == VectorCode::Reinterpret && from.payload == Payload::Vector) return box(vector, to);
  vector = lanes_.part(vector, 0, std::min(from.shape.lanes, to.shape.lanes));
  const bool is_unsigned = code == VectorCode::UnsignedCast;
  if (is_unsigned && (from.shape.is_floating() || to.shape.is_floating())) lanes_.fail();
  return box(is_unsigned ? lanes_.zero_extend(vector, to.shape.type) : lanes_.convert(vector, to.shape.type), to);
}

Node* MethodBuilder::VectorCall::access(Op op, LaneShape shape, std::span<Node* const> inputs) {
  Node* node = builder_.make_raw_access(op, shape.type, inputs);
  builder_.address_as_element(*node);
  return lanes_.access(node, shape);
}

Node* MethodBuilder::VectorCall::load() {
  const Species species = next_species();
  const auto [base, offset] = next_address();
  if (species.payload != Payload::Mask) return box(access(Op::Load, species.shape, std::array{base, offset}), species);
  Node* booleans = access(Op::Load, species.shape.with(BasicType::Byte), std::array{base, offset});
  return box(lanes_.mask_of_booleans(booleans, species.shape.type), species);
}

Node* MethodBuilder::VectorCall::load_masked() {
  const Kinds kinds = next_kinds();
  const auto [base, offset] = next_address();
  return box(access(Op::Load, kinds.vector.shape, std::array{base, offset, next_vector(kinds.mask)}), kinds.vector);
}

Node* MethodBuilder::VectorCall::store() {
  const Species species = next_species();
  const auto [base, offset] = next_address();
  Node* vector = next_vector(species);
  if (species.payload == Payload::Mask) vector = lanes_.booleans_of_mask(vector);
  access(Op::Store, shape_of(vector), std::array{base, offset, vector});
  return nullptr;
}

Node* MethodBuilder::VectorCall::store_masked() {
  const Kinds kinds = next_kinds();
  const auto [base, offset] = next_address();
  Node* vector = next_vector(kinds.vector);
  access(Op::Store, kinds.vector.shape, std::array{base, offset, next_vector(kinds.mask), vector});
  return nullptr;
}

}  // namespace ijen::ir
