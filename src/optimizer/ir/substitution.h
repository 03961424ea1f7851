// Puts values in place of others in some of a graph's nodes. Frame states and virtual_states, which other nodes may
// share, are copied.
#pragma once

#include "optimizer/ir/graph.h"

namespace ijen::ir {

class Substitution {
 public:
  explicit Substitution(Graph& graph) : graph_(graph) {}

  // Before any state that names `old` is seen.
  void set(const Node* old, Node* value) { values_[old] = value; }
  void clear();

  Node* of(Node* value) const;
  FrameState* of(FrameState* state);
  std::span<Node*> of(std::span<Node*> virtual_states);
  void apply(Node& node);

 private:
  Graph& graph_;
  std::unordered_map<const Node*, Node*> values_;
  std::unordered_map<const FrameState*, FrameState*> states_;
};

}  // namespace ijen::ir
