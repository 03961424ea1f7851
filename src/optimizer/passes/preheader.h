// Putting nodes in front of a loop.
//
// A guard there is a speculation about the whole loop. If it fails, the interpreter runs the loop from its start, and
// the next compilation does without that kind of guard.
#pragma once

#include "optimizer/ir/graph.h"

namespace ijen::ir {

// Simplifies a pure node, puts what is left of it at the end of the preheader, and gives its value.
Node* add_before(Graph& graph, const Loop& loop, Node* node);

bool may_guard_before(const Loop& loop, DeoptReason reason);
// Puts the guard at the end of the preheader, and makes it resume at the loop's start.
void guard_before(const Loop& loop, Node* guard, DeoptReason reason);

// A copy of the loop's poll, for a place where the header's phis have those values.
Node* poll_with(Graph& graph, const Loop& loop, std::span<Node* const> values);
// Makes the header's phis start with those values, and gives the preheader the state for that. The loop has its poll.
void enter_loop_with(Graph& graph, const Loop& loop, std::span<Node* const> values);

}  // namespace ijen::ir
