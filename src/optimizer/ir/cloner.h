// Copies a *region*: some blocks, of which the first is the only way in. It may be a loop, or a merge and what follows.
//
// The user takes three steps, on a graph that is analyzed:
//   1. It makes an open block that is to lead to the copy, and calls copy_once() or copy_loop().
//   2. It changes the copy as it likes, and closes the copy's latch if that was left open.
//   3. It calls rejoin(), which leads the copy's exits to where the region's go, and repairs SSA form.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "optimizer/ir/substitution.h"

namespace ijen::ir {

class Cloner {
 public:
  // The blocks are in the graph's order.
  Cloner(Graph& graph, std::span<Block* const> region);

  // Copies the first block's nodes to the end of `from`, with `values` in place of its phis. If the region is a loop,
  // this is one iteration, and the copy of the latch is left open. Each copy runs `share` times as often as its block.
  void copy_once(Block& from, std::span<Node* const> values, double share);
  // Copies a loop as a loop. `from` becomes its preheader, and `values` are what its phis start with.
  void copy_loop(Block& from, std::span<Node* const> values, double share);

  // Whether it is a block of the region.
  bool has(const Block* block) const { return copies_.contains(block); }
  Block& copy_of(const Block& block) const { return *copies_.at(&block); }
  // A value from outside the region stands for itself.
  Node* copy_of(Node* value) const { return values_.of(value); }
  // What the phis of a loop would be after the copied iteration.
  std::vector<Node*> next_values() const;

  // Ends the copy of a block with a Goto in place of its Branch, to the side that is in the region.
  void drop_exit(const Block& block);
  // Leaves the graph analyzed. It is not needed if all exits have been dropped, and nothing uses the region's values.
  void rejoin();

 private:
  void copy_blocks(Block& first, double share);
  bool is_exit(const Block& from, size_t successor) const;
  Block& join_exits(Block& from, size_t successor);
  void add_edge_blocks(Block& from, size_t successor, double frequency);

  Graph& graph_;
  const std::vector<Block*> region_;
  double share_ = 1;
  Substitution values_;
  std::unordered_map<const Block*, Block*> copies_;
};

// What the phis of `to` get on the way from its predecessor.
std::vector<Node*> values_on_edge(const Block& from, const Block& to);

// Gives one predecessor of a merge, which must end with a Goto, its own copy of a region that starts with that merge.
// The merge is no loop's header. This leaves the graph analyzed.
void duplicate_for(Graph& graph, Block& predecessor, std::span<Block* const> region);

}  // namespace ijen::ir
