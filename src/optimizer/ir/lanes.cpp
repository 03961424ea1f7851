#include "optimizer/ir/lanes.h"

#include <algorithm>

#include "machine/cpu.h"

namespace ijen::ir {

LaneShape LaneShape::integers() const {
  if (type == BasicType::Float) return with(BasicType::Int);
  return type == BasicType::Double ? with(BasicType::Long) : *this;
}

BasicType lane_type_for(BasicType type) {
  if (type == BasicType::Boolean) return BasicType::Byte;
  return type == BasicType::Char ? BasicType::Short : type;
}

BasicType lane_type_for(Type type) {
  switch (type) {
    case Type::Long: return BasicType::Long;
    case Type::Float: return BasicType::Float;
    case Type::Double: return BasicType::Double;
    default: return BasicType::Int;
  }
}

Node* LaneBuilder::make(Op op, LaneShape shape, std::initializer_list<Node*> inputs) {
  Node* node = graph_.make(op, Type::Vector, inputs);
  node->lane_type = shape.type;
  node->lanes = shape.lanes;
  return node;
}

bool LaneBuilder::is_supported(const Node& node) const {
  return shape_of(&node).size() <= cpu().vector_size && target_has_instructions_for(node);
}

Node* LaneBuilder::add(Node* node) {
  if (!is_supported(*node)) fail();
  return has_failed_ ? node : add_(node);
}

Node* LaneBuilder::scalar(Op op, Type type, std::initializer_list<Node*> inputs) {
  Node* node = graph_.make(op, type, inputs);
  return has_failed_ ? node : add_(node);
}

Node* LaneBuilder::broadcast(LaneShape shape, Node* scalar) { return add(Op::Broadcast, shape, {scalar}); }

Node* LaneBuilder::lane_numbers(LaneShape shape) {
  return convert(add(Op::LaneNumbers, shape.with(BasicType::Byte), {}), shape.type);
}

Node* LaneBuilder::access(Node* scalar_access, LaneShape shape) {
  if (scalar_access->is(Op::Load)) scalar_access->type = Type::Vector;
  scalar_access->lane_type = shape.type;
  scalar_access->lanes = shape.lanes;
  return add(scalar_access);
}

Node* LaneBuilder::reinterpret(Node* vector, LaneShape shape) {
  const bool only_renames = vector->is(Op::Reinterpret) && shape_of(vector->input(0)).size() == shape_of(vector).size();
  if (only_renames) vector = vector->input(0);
  return shape_of(vector) == shape ? vector : add(Op::Reinterpret, shape, {vector});
}

Node* LaneBuilder::part(Node* vector, int first, int count) {
  if (count == vector->lanes) return vector;
  Node* node = make(Op::Part, {vector->lane_type, count}, {vector});
  node->value = first;
  return add(node);
}

Node* LaneBuilder::lane(Node* vector, int number) {
  Node* single = part(vector, number, 1);
  Node* node = make(Op::FirstLane, shape_of(single), {single});
  node->type = type_of(vector->lane_type);
  return add(node);
}

Node* LaneBuilder::reduce(Op op, Node* vector) {
  if (shape_of(vector).is_floating() && (op == Op::Add || op == Op::Mul)) {
    const Type type = type_of(vector->lane_type);
    Node* total = graph_.floating_constant(type, op == Op::Add ? 0 : 1);
    for (int i = 0; i < vector->lanes; ++i) total = scalar(op, type, {total, lane(vector, i)});
    return total;
  }
  for (int half = vector->lanes / 2; half > 0; half /= 2) {
    Node* low = part(vector, 0, half);
    vector = binary(op, low, part(vector, half, half));
  }
  return lane(vector, 0);
}

Node* LaneBuilder::shuffle(Node* vector, Node* lane_numbers) {
  const LaneShape shape = shape_of(vector);
  Node* node = make(Op::Shuffle, shape, {vector, lane_numbers});
  if (is_supported(*node) || shape.lane_size() == 1 || shape.lane_size() == 4) return add(node);
  // Each lane moves as two of half its width, whose numbers are 2n and 2n + 1.
  const LaneShape halves = shape.seen_as(shape.lane_size() == 2 ? BasicType::Byte : BasicType::Int);
  Node* low = shift(Op::Shl, lane_numbers, 1);
  Node* high = shift(Op::Shl, binary(Op::Add, low, constant(shape.integers(), 1)), halves.lane_bits());
  Node* numbers = reinterpret(binary(Op::Or, low, high), halves);
  return reinterpret(shuffle(reinterpret(vector, halves), numbers), shape);
}

Node* LaneBuilder::compare(Test test, Node* a, Node* b) {
  const LaneShape shape = shape_of(a).integers();
  Node* node = make(Op::CompareLanes, shape, {a, b});
  node->test = test;
  if (is_supported(*node) || shape.size() > cpu().vector_size) return add(node);
  if (is_negation(test.relation)) return invert(compare(!test, a, b));
  // Flipping the sign bits turns the unsigned order into the signed one.
  Node* signs = sign_bits(shape);
  node->test = test.relation == Relation::Below ? Relation::Lt : Relation::Gt;
  for (Node*& input : node->inputs) input = binary(Op::Xor, input, signs);
  return add(node);
}

Node* LaneBuilder::blend(Node* mask, Node* if_so, Node* if_not) {
  if (if_so == if_not) return if_so;
  return add(Op::Blend, shape_of(if_so), {convert(mask, shape_of(if_so).integers().type), if_so, if_not});
}

Node* LaneBuilder::mask_bits(Node* mask) {
  Node* node = make(Op::MaskBits, shape_of(mask), {mask});
  node->type = Type::Long;
  return add(node);
}

Node* LaneBuilder::mask_of_bits(LaneShape shape, Node* bits) {
  Node* node = make(Op::MaskOfBits, shape, {bits});
  if (is_supported(*node)) return add(node);
  // Each lane gets the byte that has its bit, and then tests that.
  const LaneShape bytes = shape.with(BasicType::Byte);
  Node* numbers = lane_numbers(bytes);
  Node* all_bits = reinterpret(broadcast({BasicType::Long, std::max(shape.lanes / 8, 1)}, bits), bytes);
  Node* own_byte = shuffle(all_bits, shift(Op::Ushr, numbers, 3));
  Node* own_bit = shift(Op::Shl, constant(bytes, 1), binary(Op::And, numbers, constant(bytes, 7)));
  return convert(compare(Relation::Eq, binary(Op::And, own_byte, own_bit), own_bit), shape.type);
}

Node* LaneBuilder::mask_of_booleans(Node* bytes, BasicType type) { return convert(unary(Op::Neg, bytes), type); }

Node* LaneBuilder::booleans_of_mask(Node* mask) { return unary(Op::Neg, convert(mask, BasicType::Byte)); }

}  // namespace ijen::ir
