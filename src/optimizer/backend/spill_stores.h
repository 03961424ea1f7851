// Decides where each spilled value is stored.
//
// A value never changes, so one store serves for all the spills that it dominates. Storing where the value is defined
// is best if it is spilled in a loop or on most paths. Storing at the spills is best if those are rare. This finds the
// cheapest mixture, by the frequencies of the blocks between.
#pragma once

#include <span>
#include <vector>

#include "optimizer/backend/assigner.h"
#include "optimizer/backend/machine_ir.h"

namespace ijen::mir {

class SpillStores {
 public:
  SpillStores(const Function& function, std::vector<Spill> spills);

  // Whether the value is stored where that block starts, or right after its definition if that is in the block.
  bool is_stored_in(const ir::Block& block, ValueId value) const;
  // Whether it is stored in that block or in one that dominates it.
  bool is_stored_by(const ir::Block& block, ValueId value) const;

 private:
  // What it costs to serve the spills in the blocks that one block dominates.
  struct Choice {
    bool is_visited = false;
    bool must_store = false;
    bool stores = false;
    bool is_served = false;  // By a store here or above.
    double cost_below = 0;
  };
  struct Range {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  void number_dominator_tree(const ir::Graph& graph);
  void place_stores(const ir::Block& definition, std::span<const Spill> spills);
  std::span<const ir::Block* const> stores_of(ValueId value) const;

  std::vector<const ir::Block*> stores_;
  std::vector<Range> ranges_;     // By value, in `stores_`.
  std::vector<Range> dominated_;  // By block: its subtree, in a numbering of the dominator tree.
  std::vector<Choice> choices_;   // By block, for the value in hand.
  std::vector<const ir::Block*> visited_;
};

}  // namespace ijen::mir
