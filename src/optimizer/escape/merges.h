// What escape analysis knows where paths meet.
//
// An object that is virtual on every path stays so, with a phi for each field that differs. If it has been made on one
// path, it is made on the others too. Different objects that meet in a phi or in a field become one new virtual object,
// if they are of one class and nothing else refers to them.
//
//   p = flag ? new Point(1) : new Point(2);     becomes     return flag ? 1 : 2;
//   return p.x;
#pragma once

#include "optimizer/escape/draft.h"

namespace ijen::ir {

// Starts the draft of a block that is no loop's header, with its heap and its phis.
void merge_predecessors(Draft& draft, const Block& block);

// The references that last when control goes from one of its predecessors to the block.
ReferenceCounts count_references(Draft& draft, const Block& block, size_t predecessor);

// The field's value in the object, which may never have been stored.
Node* value_in(Graph& graph, const FollowedObject& object, const FieldValue& field);

}  // namespace ijen::ir
