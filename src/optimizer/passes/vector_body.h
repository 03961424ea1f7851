// Translates the body of a loop into vector nodes, with one lane for each of several iterations.
//
// Branches become masks. Both sides are computed for all lanes, a phi blends them, and the accesses in a side touch
// only the lanes that would have got there. Each integer is computed in the narrowest lanes that give the bits which
// its users need, so a loop over bytes can stay in bytes although Java computes with ints.
//
// Nothing says beforehand whether that will work. The vectorizer first tries it with a LaneBuilder that adds no nodes.
#pragma once

#include <map>
#include <unordered_map>

#include "optimizer/ir/lanes.h"
#include "optimizer/ir/range.h"
#include "optimizer/passes/vector_plan.h"

namespace ijen::ir {

class VectorBody {
 public:
  struct Setting {
    int lanes;
    std::span<Node* const> values;  // Of the header's phis. Only those of the induction variables are used.
    int iterations_before;          // Those of earlier vectors, since `values` were right.
    const Node* resume;             // Has the state for an access that faults.
    Node* active;                   // The mask of the lanes that count, or null for all.
    AddNode add_scalar;
    FunctionRef<void(Node* mask_bits)> leave_if_any;
  };

  // What the loop makes of a reduction.
  struct Accumulated {
    Op op;
    Node* lanes;
  };

  VectorBody(Graph& graph, const VectorPlan& plan, LaneBuilder& builder, const Setting& setting)
      : graph_(graph), plan_(plan), loop_(plan.loop), builder_(builder), setting_(setting) {}

  // vector_body.cpp: the accesses and the exits, in their order.
  void write_effects();
  // vector_reductions.cpp. Each lane of `so_far` gets the terms of its own iteration.
  Accumulated accumulate(const Node& phi, Node* so_far);

 private:
  // A Select, or the phi where the two sides of one branch meet.
  struct Choice {
    const Node* test;
    Node* if_so;
    Node* if_not;
  };

  class Accumulator;

  // vector_body.cpp
  LaneShape shape(BasicType type) const { return {type, setting_.lanes}; }
  Node* fail(BasicType type);
  void write_access(Node& node);
  void write_exit(const Node& test, Test to_go_on);
  Node* comparison(const Node& node, Test test);
  Node* combine_masks(Op op, Node* a, Node* b);
  Node* mask_of(const Block& block);
  static std::optional<Choice> as_choice(Node& node);
  Node* choose(Node& node, FunctionRef<Node*(Node*)> lanes_of_input);

  // vector_values.cpp. An integer is cut down or extended with its sign to the `type`.
  Node* lanes_of(Node* value, BasicType type);
  Node* own_lanes_of(Node* value) { return lanes_of(value, lane_type_for(value->type)); }
  Node* translate(Node& node, BasicType type);
  Node* translate_operation(Node& node, BasicType type);
  Node* translate_induction(Node& phi, BasicType type);
  Node* translate_conversion(Node& node, BasicType type);
  Node* translate_shift(Node& node, BasicType type);
  Node* extend(Node* lanes, BasicType stored_type, BasicType type);

  Graph& graph_;
  const VectorPlan& plan_;
  const Loop& loop_;
  LaneBuilder& builder_;
  const Setting& setting_;
  std::map<std::pair<const Node*, BasicType>, Node*> translated_;
  std::unordered_map<const Node*, Node*> loaded_;
  std::unordered_map<const Block*, Node*> masks_;
};

// The narrowest lanes, but none narrower than `least`, that hold every value of the range with its sign.
BasicType lanes_to_hold(Range range, BasicType least = BasicType::Byte);

}  // namespace ijen::ir
