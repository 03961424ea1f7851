// Folding constants and applying the rules of algebra, one node at a time.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "optimizer/ir/graph.h"

namespace ijen::ir {

// Adds a new pure node just before the one in hand, simplified in its turn, and gives its value.
using AddNode = FunctionRef<Node*(Node*)>;

// A simpler value for a pure node, or the node itself, which may have been changed.
Node* simplify(Graph& graph, Node* node, AddNode add);

// Rewrites a test into its simplest form, with any constant second.
void normalize(Graph& graph, Test& test, Node*& a, Node*& b);
// If constants or ranges decide it.
std::optional<bool> evaluate(Test test, const Node* a, const Node* b);

struct Range {
  int64_t least;
  int64_t most;
};
// Of an Int or a Long, from its own few nodes.
Range range_of(const Node* node, int depth = 3);

}  // namespace ijen::ir
