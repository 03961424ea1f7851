// Whether the accesses of a loop may be made for several iterations at once.
//
// In a vector loop, all lanes of an earlier access come before any lane of a later one. That shows only if one of them
// is a store, and the later touches memory which the earlier touches a few iterations afterwards, as in a[i + 1] =
// a[i]. What the graph does not rule out is tested as the loop starts.
#pragma once

#include "optimizer/passes/vector_plan.h"

namespace ijen::ir {

// False if the accesses surely get in each other's way with so many lanes, or would need too many tests.
bool may_be_apart(const VectorPlan& plan, int lanes);
// Skips the main loop unless they are apart, and unless each address moves steadily.
void test_for_overlaps(Graph& graph, const VectorPlan& plan, int lanes, MainLoop& main);

}  // namespace ijen::ir
