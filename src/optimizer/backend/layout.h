// Which blocks are rare, and the order in which registers are allocated: the graph's own, but with the rare blocks
// last.
#pragma once

#include "optimizer/ir/graph.h"

namespace ijen::ir {

struct Layout {
  // Also gives each edge from a branch to a merge a block of its own, where values can be moved.
  explicit Layout(Graph& graph);

  std::vector<Block*> order;  // Each block but the first comes after one of its predecessors.
  std::vector<int> rarity;    // By block: how many unlikely turns it takes to get there.

  bool is_usual_in(const Loop& loop, const Block& block) const { return rarity[block.id] <= rarity[loop.header->id]; }
};

}  // namespace ijen::ir
