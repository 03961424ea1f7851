// Puts values in place of others in some of a graph's nodes, where Graph::settle() would do so in all.
//
// Other nodes may share a frame state or a virtual state, so those are copied before they are changed.
#pragma once

#include "base/function_ref.h"
#include "optimizer/ir/graph.h"

namespace ijen::ir {

// What each state that has been seen has become, so that those which were shared still are.
using StateCopies = std::unordered_map<const FrameState*, FrameState*>;

// The state with `value_for` applied to its values and those of its callers. It copies only the states that change.
FrameState* with_other_values(Graph& graph, FrameState* state, FunctionRef<Node*(Node*)> value_for,
                              StateCopies& copies);

class Substitution {
 public:
  explicit Substitution(Graph& graph) : graph_(graph) {}

  // Copies of states are remembered, so this must come before any state that names `old` is seen.
  void set(const Node* old, Node* value) { values_[old] = value; }
  void clear();

  Node* of(Node* value) const;
  FrameState* of(FrameState* state);
  std::span<Node*> of(std::span<Node*> virtual_states);
  void apply(Node& node);
  // To its nodes and to its state for a loop's entry, but not to its phis, whose inputs belong to the edges.
  void apply(Block& block);
  void apply_to_loop_entry(Block& block);

 private:
  Graph& graph_;
  std::unordered_map<const Node*, Node*> values_;
  StateCopies states_;
};

}  // namespace ijen::ir
