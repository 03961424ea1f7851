// Making the nodes that work on vectors. The loop vectorizer and the Vector API both do so only through this.
//
// A vector has a *shape*: a number of lanes, which is a power of two, and their type. A *mask* is a vector of integers
// in which each lane has all of its bits or none. It chooses among the lanes of vectors whose lanes are as wide as its
// own.
//
// The back end has nodes only for what the processor does in an instruction or a few. The LaneBuilder makes any other
// operation out of those, and fails where even that is not possible.
#pragma once

#include <functional>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

struct LaneShape {
  BasicType type;  // Byte, Short, Int, Long, Float or Double.
  int lanes;

  int lane_size() const { return static_cast<int>(size_in_bytes(type)); }
  int lane_bits() const { return 8 * lane_size(); }
  int size() const { return lanes * lane_size(); }
  bool is_floating() const { return type == BasicType::Float || type == BasicType::Double; }
  LaneShape with(BasicType other) const { return {other, lanes}; }
  // The integers of the same width.
  LaneShape integers() const;
  // The same bytes as lanes of another type.
  LaneShape seen_as(BasicType other) const { return {other, size() / static_cast<int>(size_in_bytes(other))}; }
  bool operator==(const LaneShape&) const = default;
};

inline LaneShape shape_of(const Node* node) { return {node->lane_type, node->lanes}; }
// Of a BoxVector or an UnboxVector.
inline bool is_of_mask(const Node& boxing) { return boxing.holder->element_type == BasicType::Boolean; }
// The type of the lanes that hold values of that type.
BasicType lane_type_for(BasicType type);
BasicType lane_type_for(Type type);

// Whether there are instructions for the node, whose shape fits in the processor's vectors. The back end defines it.
bool target_has_instructions_for(const Node& node);

class LaneBuilder {
 public:
  // `add` puts a node into the graph, and gives its value.
  LaneBuilder(Graph& graph, std::function<Node*(Node*)> add) : graph_(graph), add_(std::move(add)) {}

  // From then on it adds no more nodes, and those that it gives are good only for their shapes.
  bool has_failed() const { return has_failed_; }
  void fail() { has_failed_ = true; }

  // lanes.cpp: making vectors, and moving their lanes.
  Node* broadcast(LaneShape shape, Node* scalar);
  Node* constant(LaneShape shape, int64_t bits) { return broadcast(shape, graph_.constant(type_of(shape.type), bits)); }
  Node* lane_numbers(LaneShape shape);
  // Makes a Load or a Store, which is in no block yet, into that of a vector. A Load gives zero outside of its mask.
  Node* access(Node* scalar_access, LaneShape shape);
  // The same bytes. They are cut off or filled up with zeroes.
  Node* reinterpret(Node* vector, LaneShape shape);
  Node* part(Node* vector, int first, int count);
  Node* lane(Node* vector, int number);
  // Floating sums and products are taken in the order of the lanes.
  Node* reduce(Op op, Node* vector);
  Node* shuffle(Node* vector, Node* lane_numbers);
  // CompressLanes or ExpandLanes.
  Node* move_by_mask(Op op, Node* vector, Node* mask) { return add(op, shape_of(vector), {vector, mask}); }

  Node* compare(Test test, Node* a, Node* b);
  Node* blend(Node* mask, Node* if_so, Node* if_not);
  Node* mask_bits(Node* mask);
  Node* mask_of_bits(LaneShape shape, Node* bits);
  // Between a mask and a vector of bytes that are 0 or 1.
  Node* mask_of_booleans(Node* bytes, BasicType type);
  Node* booleans_of_mask(Node* mask);

  // lane_arithmetic.cpp. Each works as Java does on one value of the lanes' type.
  Node* unary(Op op, Node* a);
  Node* binary(Op op, Node* a, Node* b);
  Node* invert(Node* a) { return binary(Op::Xor, a, constant(shape_of(a), -1)); }
  // Also RotateLeft. The count is an Int or a vector, and is less than the lanes' width.
  Node* shift(Op op, Node* a, Node* count);
  Node* shift(Op op, Node* a, int count) { return shift(op, a, graph_.int_constant(count)); }
  // An Add or a Sub that stops at the end of the lanes' range.
  Node* saturate(Op op, Node* a, Node* b);
  Node* saturate_unsigned(Op op, Node* a, Node* b);
  // The vector that changes nothing as an operand of that commutative operation.
  Node* identity(Op op, LaneShape shape);
  Node* multiply_add(Node* a, Node* b, Node* c) { return add(Op::MultiplyAdd, shape_of(a), {a, b, c}); }
  Node* round(Node* a, int64_t mode);
  Node* convert(Node* a, BasicType type);
  Node* zero_extend(Node* a, BasicType type);
  // FromFloat16 or ToFloat16, between shorts and floats.
  Node* convert_float16(Op op, Node* a);

 private:
  Node* make(Op op, LaneShape shape, std::initializer_list<Node*> inputs);
  bool is_supported(const Node& node) const;
  Node* add(Node* node);
  Node* add(Op op, LaneShape shape, std::initializer_list<Node*> inputs) { return add(make(op, shape, inputs)); }
  Node* scalar(Op op, Type type, std::initializer_list<Node*> inputs);

  Node* sign_bits(LaneShape shape) { return constant(shape, int64_t{-1} << (shape.lane_bits() - 1)); }
  Node* multiply_bytes(Node* a, Node* b);
  Node* count_bits(Node* a);
  Node* count_leading_zeros(Node* a);
  Node* rotate(Node* a, Node* count);
  Node* shift_by_steps(Op op, Node* a, Node* counts);
  Node* shift_bytes(Op op, Node* a, Node* count);
  Node* truncate(Node* a, BasicType type);

  Graph& graph_;
  std::function<Node*(Node*)> add_;
  bool has_failed_ = false;
};

}  // namespace ijen::ir
