// The allocations that escape analysis tries to remove, and the nodes that may stand for their objects.
//
// Such a *carrier* is the allocation itself, a cast, a phi, or a load from another such object.
#pragma once

#include <vector>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

// An object that would be made nearly as often as it is now stays where it is.
inline constexpr double kMostEscapes = 0.8;

inline bool may_carry(const Node& node) {
  return node.type == Type::Ref && (node.is(Op::Cast) || node.is(Op::Phi) || node.is(Op::Load));
}

class Candidates {
 public:
  explicit Candidates(Graph& graph);

  const std::vector<Node*>& allocations() const { return allocations_; }
  bool is_candidate(const Node& node) const { return node.id < is_candidate_.size() && is_candidate_[node.id]; }
  void give_up(const Node& allocation);

  bool is_carrier(const Node& node) const { return node.id < is_carrier_.size() && is_carrier_[node.id]; }
  // Those that are defined before the block, and used in or after it. A frame state is a use, and the input of a phi is
  // used at the end of its predecessor.
  const std::vector<Node*>& live_carriers(const Block& block) const { return live_in_[block.id]; }

 private:
  void find_allocations(const Graph& graph);
  void find_carriers(const Graph& graph);
  void find_liveness(Graph& graph);

  const bool tries_again_;  // In later runs, for an allocation that this one gives up.
  std::vector<Node*> allocations_;
  std::vector<bool> is_candidate_;  // By the node's id, as is the next.
  std::vector<bool> is_carrier_;
  std::vector<std::vector<Node*>> live_in_;  // By the block's id.
};

}  // namespace ijen::ir
