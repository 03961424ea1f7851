// Building the methods of VectorSupport, to which the Vector API brings all of its operations.
//
// Each is given the classes of its objects, the type and number of the lanes, its operands, and Java code that does the
// same. If the first are constants and the processor can do it, it becomes vector nodes between an UnboxVector for each
// operand and a BoxVector. Otherwise that Java code runs. Escape analysis then removes the objects.
//
// The methods are found by their names. Their parameters differ between the JDKs, mostly in that JDK 17 has no masks.
#pragma once

#include <optional>

#include "library/vector_operations.h"
#include "optimizer/builder/method_builder.h"
#include "optimizer/ir/lanes.h"

namespace ijen::ir {

using VectorCode = vector_api::Operation;

// What a class of the Vector API holds.
enum class Payload : uint8_t { Vector, Mask, Shuffle };

// One call. Each `next_` function takes parameters in their order. If anything is not as it must be, the LaneBuilder
// fails, and the rest goes on with stand-ins.
class MethodBuilder::VectorCall {
 public:
  VectorCall(MethodBuilder& builder, const Slots& arguments)
      : builder_(builder),
        graph_(builder.graph_),
        arguments_(arguments),
        lanes_(graph_, [&builder](Node* node) { return builder.add(node); }) {}

  // False if the method's own code must run.
  bool build(vector_api::Entry entry);

 private:
  // The class of an object, and the shape of the vector that stands for it.
  struct Species {
    Class* klass;
    LaneShape shape;
    Payload payload = Payload::Vector;
  };

  // The parameters that most methods start with.
  struct Kinds {
    Species vector;
    Species mask;
  };

  // vector_call.cpp: the parameters and the result.
  Node* result_of(vector_api::Entry entry);
  Node* next();
  int64_t next_number();
  VectorCode next_code();
  Class* next_class();
  LaneShape shape_for(const Class* element, int64_t count);
  LaneShape next_shape();
  static Species species_of(Class* klass, LaneShape shape);
  Species next_species();
  Kinds next_kinds(bool has_mask_class = vector_api::operations_take_masks());
  Class& payload_class(const Species& species);
  Node* unbox(Node* object, const Species& species);
  Node* next_vector(const Species& species);
  Node* next_optional_mask(const Kinds& kinds);
  Node* box(Node* vector, const Species& species);
  Node* box_masked(Node* vector, Node* otherwise, const Kinds& kinds);
  Node* scalar(Op op, Type type, std::initializer_list<Node*> inputs);
  Node* coerced(Node* value);
  Node* broadcast_coerced(Node* bits, LaneShape shape);
  std::pair<Node*, Node*> next_address();

  // vector_operations.cpp: VectorSupport's methods, each of which gives its result, and their parts.
  Op op_or_fail(VectorCode code);
  Node* from_bits();
  Node* add_index();
  Node* mask_of_range();
  Node* unary();
  Node* shifted(VectorCode code, Node* a, Node* count);
  Node* combined(VectorCode code, Node* a, Node* b);
  Node* binary();
  Node* ternary();
  Node* shift_by_int();
  Node* reduction();
  Node* extract();
  Node* numbers_of(Node* number, LaneShape shape);
  Node* insert();
  Node* compare();
  Node* test();
  Node* mask_reduction();
  Node* blend();
  Node* box_shuffled(Node* vector, Node* numbers, const Kinds& kinds);
  Node* rearrange();
  Node* select_from();
  Node* shuffle_to_vector();
  Node* move_by_mask();
  Node* convert();
  Node* access(Op op, LaneShape shape, std::span<Node* const> inputs);
  Node* load();
  Node* load_masked();
  Node* store();
  Node* store_masked();

  MethodBuilder& builder_;
  Graph& graph_;
  const Slots& arguments_;
  size_t next_slot_ = 0;
  LaneBuilder lanes_;
};

}  // namespace ijen::ir
