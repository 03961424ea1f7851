// The LaneBuilder's arithmetic, and how it does without the instructions that a processor lacks.
#include <cmath>

#include "machine/cpu.h"
#include "optimizer/ir/lanes.h"
#include "optimizer/ir/range.h"

namespace ijen::ir {

Node* LaneBuilder::unary(Op op, Node* a) {
  const LaneShape shape = shape_of(a);
  Node* node = make(op, shape, {a});
  if (op == Op::ReverseBytes && shape.lane_size() == 1) return a;
  if (is_supported(*node)) return add(node);
  switch (op) {
    case Op::Neg:
      return shape.is_floating() ? binary(Op::Xor, a, sign_bits(shape)) : binary(Op::Sub, constant(shape, 0), a);
    case Op::Abs:
      return shape.is_floating() ? binary(Op::And, a, invert(sign_bits(shape))) : binary(Op::Max, a, unary(Op::Neg, a));
    case Op::BitCount: return count_bits(a);
    case Op::LeadingZeros: return count_leading_zeros(a);
    case Op::TrailingZeros: {
      Node* lowest_bit_and_below = binary(Op::Add, a, constant(shape, -1));
      return unary(Op::BitCount, binary(Op::And, lowest_bit_and_below, invert(a)));
    }
    default: return add(node);
  }
}

// Adds up neighbouring bits, then pairs of them, and so on.
Node* LaneBuilder::count_bits(Node* a) {
  const LaneShape shape = shape_of(a);
  auto add_neighbours = [&](int width, int64_t lower_ones) {
    Node* mask = constant(shape, lower_ones);
    Node* lower = binary(Op::And, a, mask);
    a = binary(Op::Add, lower, binary(Op::And, shift(Op::Ushr, a, width), mask));
  };
  add_neighbours(1, 0x5555'5555'5555'5555);
  add_neighbours(2, 0x3333'3333'3333'3333);
  add_neighbours(4, 0x0f0f'0f0f'0f0f'0f0f);
  for (int width = 8; width < shape.lane_bits(); width *= 2) a = binary(Op::Add, a, shift(Op::Ushr, a, width));
  return binary(Op::And, a, constant(shape, INT8_MAX));
}

// Sets all bits below the highest one, and counts the others.
Node* LaneBuilder::count_leading_zeros(Node* a) {
  for (int width = 1; width < shape_of(a).lane_bits(); width *= 2) a = binary(Op::Or, a, shift(Op::Ushr, a, width));
  return unary(Op::BitCount, invert(a));
}

Node* LaneBuilder::binary(Op op, Node* a, Node* b) {
  Node* node = make(op, shape_of(a), {a, b});
  if (is_supported(*node)) return add(node);
  if (op == Op::Min || op == Op::Max) return blend(compare(op == Op::Min ? Relation::Lt : Relation::Gt, a, b), a, b);
  return op == Op::Mul && a->lane_type == BasicType::Byte ? multiply_bytes(a, b) : add(node);
}

// As shorts: once for their lower bytes, and once for their upper ones.
Node* LaneBuilder::multiply_bytes(Node* a, Node* b) {
  const LaneShape bytes = shape_of(a);
  const LaneShape shorts{BasicType::Short, (bytes.lanes + 1) / 2};
  a = reinterpret(a, shorts);
  b = reinterpret(b, shorts);
  Node* lower = binary(Op::Mul, a, b);
  lower = binary(Op::And, lower, constant(shorts, UINT8_MAX));
  Node* upper_of_a = shift(Op::Ushr, a, 8);
  Node* upper = binary(Op::Mul, upper_of_a, binary(Op::And, b, constant(shorts, ~UINT8_MAX)));
  return reinterpret(binary(Op::Or, lower, upper), bytes);
}

Node* LaneBuilder::shift(Op op, Node* a, Node* count) {
  const LaneShape shape = shape_of(a);
  if (count->is(Op::Broadcast) && count->input(0)->is_constant())
    count = graph_.constant(Type::Int, count->input(0)->value & (shape.lane_bits() - 1));
  if (count->is_constant(0) || has_failed_) return a;
  // A vector of counts is made only once in a loop, where a scalar would have to be moved to a vector each time.
  if (count->type == Type::Int && !count->is_constant() && shape.lane_size() >= 4)
    count = broadcast(shape, shape.type == BasicType::Long ? scalar(Op::Convert, Type::Long, {count}) : count);
  Node* node = make(op, shape, {a, count});
  if (is_supported(*node) || shape.size() > cpu().vector_size) return add(node);
  if (op == Op::RotateLeft) return rotate(a, count);
  if (op == Op::Shr && shape.type != BasicType::Short) {
    // Subtracting the moved sign bit twice spreads it over the bits above.
    Node* sign = shift(Op::Ushr, sign_bits(shape), count);
    return binary(Op::Sub, binary(Op::Xor, shift(Op::Ushr, a, count), sign), sign);
  }
  return count->type == Type::Vector ? shift_by_steps(op, a, count) : shift_bytes(op, a, count);
}

Node* LaneBuilder::rotate(Node* a, Node* count) {
  const LaneShape shape = shape_of(a);
  const int highest = shape.lane_bits() - 1;
  Node* back = nullptr;
  if (count->type == Type::Vector) {
    Node* negated = unary(Op::Neg, count);
    back = binary(Op::And, negated, constant(shape, highest));
  } else if (count->is_constant()) {
    back = graph_.constant(Type::Int, -count->value & highest);
  } else {
    back = scalar(Op::And, Type::Int, {scalar(Op::Neg, Type::Int, {count}), graph_.int_constant(highest)});
  }
  Node* upper = shift(Op::Shl, a, count);
  return binary(Op::Or, upper, shift(Op::Ushr, a, back));
}

// By 1, 2, 4 and so on, each in the lanes whose count has that bit.
Node* LaneBuilder::shift_by_steps(Op op, Node* a, Node* counts) {
  const LaneShape shape = shape_of(a);
  for (int step = 1; step < shape.lane_bits(); step *= 2) {
    Node* bit = constant(shape, step);
    Node* has_bit = compare(Relation::Eq, binary(Op::And, counts, bit), bit);
    a = blend(has_bit, shift(op, a, step), a);
  }
  return a;
}

// As shorts, after which the bits that have crossed into a neighbour are cleared.
Node* LaneBuilder::shift_bytes(Op op, Node* a, Node* count) {
  const LaneShape bytes = shape_of(a);
  Node* shifted = reinterpret(shift(op, reinterpret(a, {BasicType::Short, (bytes.lanes + 1) / 2}), count), bytes);
  return binary(Op::And, shifted, broadcast(bytes, scalar(op, Type::Int, {graph_.int_constant(UINT8_MAX), count})));
}

// It has overflowed if it has moved away from `a` in the wrong direction.
Node* LaneBuilder::saturate(Op op, Node* a, Node* b) {
  const LaneShape shape = shape_of(a);
  Node* wrapped = binary(op, a, b);
  Node* zero = constant(shape, 0);
  Node* should_fall = compare(op == Op::Add ? Relation::Lt : Relation::Gt, b, zero);
  Node* overflows = binary(Op::Xor, should_fall, compare(Relation::Lt, wrapped, a));
  return blend(overflows, binary(Op::Xor, should_fall, invert(sign_bits(shape))), wrapped);
}

Node* LaneBuilder::saturate_unsigned(Op op, Node* a, Node* b) {
  Node* wrapped = binary(op, a, b);
  if (op == Op::Add) return binary(Op::Or, wrapped, compare(Relation::Below, wrapped, a));
  return binary(Op::And, wrapped, compare(Relation::Above, a, b));
}

Node* LaneBuilder::identity(Op op, LaneShape shape) {
  auto number = [&](double value) { return broadcast(shape, graph_.floating_constant(type_of(shape.type), value)); };
  switch (op) {
    case Op::Mul: return shape.is_floating() ? number(1) : constant(shape, 1);
    case Op::And: return constant(shape, -1);
    case Op::Min: return shape.is_floating() ? number(INFINITY) : constant(shape, range_of(shape.type).most);
    case Op::Max: return shape.is_floating() ? number(-INFINITY) : constant(shape, range_of(shape.type).least);
    default: return constant(shape, 0);
  }
}

Node* LaneBuilder::round(Node* a, int64_t mode) {
  Node* node = make(Op::Round, shape_of(a), {a});
  node->value = mode;
  return add(node);
}

Node* LaneBuilder::convert(Node* a, BasicType type) {
  const LaneShape from = shape_of(a);
  const LaneShape to = from.with(type);
  if (from == to) return a;
  if (from.is_floating() && !to.is_floating())
    return convert(truncate(a, type == BasicType::Long ? type : BasicType::Int), type);
  if (to.is_floating() && from.lane_size() < 4) a = convert(a, BasicType::Int);
  return add(Op::Convert, to, {a});
}

// Java gives 0 for NaN, and the greatest integer for all that is above it.
Node* LaneBuilder::truncate(Node* a, BasicType type) {
  const LaneShape from = shape_of(a);
  const LaneShape to = from.with(type);
  Node* truncated = add(Op::Truncate, to, {a});
  Node* limit = broadcast(from, graph_.floating_constant(type_of(from.type), std::ldexp(1, to.lane_bits() - 1)));
  Node* saturated = binary(Op::Xor, truncated, convert(compare(Relation::Ge, a, limit), type));
  return binary(Op::And, saturated, convert(compare(Relation::Eq, a, a), type));
}

Node* LaneBuilder::zero_extend(Node* a, BasicType type) {
  const LaneShape to = shape_of(a).with(type);
  return to.lane_size() > shape_of(a).lane_size() ? add(Op::ZeroExtend, to, {a}) : convert(a, type);
}

Node* LaneBuilder::convert_float16(Op op, Node* a) {
  return add(op, shape_of(a).with(op == Op::ToFloat16 ? BasicType::Short : BasicType::Float), {a});
}

}  // namespace ijen::ir
