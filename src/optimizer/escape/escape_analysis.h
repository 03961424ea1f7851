// Partial escape analysis: an object is made only on the paths where it *escapes*, which is where other code could see
// it.
//
//   p = new Point(); p.x = a;                    if (rare) { p = new Point(); p.x = a; return log(p); }
//   if (rare) return log(p);       becomes       return a;
//   return p.x;
//
// Until then the object is *virtual*: its fields are values, and its locks are dropped. That is sound because no other
// code can see it. The interpreter can, after a deoptimization, so each frame state that names it gets its fields'
// values.
//
//   allocations.h   Which objects can be virtual, and how each kind is made.
//   candidates.h    Which nodes may stand for one, and where they are live.
//   virtual_heap.h  What the objects hold at one point.
//   draft.h         The changes to the graph, among them *materializing* an object where it escapes.
//   merges.h        Where paths meet.
//   loop_merge.h    Where a loop's back edge meets its entry.
#pragma once

#include "optimizer/ir/graph.h"

namespace ijen::ir {

// Gives whether it has removed or moved any allocation.
bool replace_scalars(Graph& graph);

}  // namespace ijen::ir
