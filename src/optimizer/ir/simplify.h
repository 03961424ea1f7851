// Folding constants and applying the rules of algebra, one node at a time.
#pragma once

#include "base/function_ref.h"
#include "optimizer/ir/graph.h"

namespace ijen::ir {

// Adds a new pure node just before the one in hand, simplified in its turn, and gives its value.
using AddNode = FunctionRef<Node*(Node*)>;

// Gives a simpler value for a pure node, or the node itself, which it may have changed.
Node* simplify(Graph& graph, Node* node, AddNode add);

}  // namespace ijen::ir
