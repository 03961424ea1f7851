// What the vectorizer must know of a loop before it chooses a number of lanes: its accesses, and what it carries on.
//
// Each access must be at neighbouring elements in neighbouring iterations, and all must go the same way. Only a load
// may also stay at one element. Each phi of the header must be an induction variable or a *reduction*, which is a value
// that the loop accumulates, such as a sum.
#pragma once

#include <optional>
#include <vector>

#include "optimizer/ir/simplify.h"
#include "optimizer/passes/main_loop.h"

namespace ijen::ir {

struct StridedAccess {
  Node* node;
  int64_t stride;       // In bytes, from one iteration to the next.
  bool is_conditional;  // Some iterations must not touch that memory.

  int size() const { return static_cast<int>(size_in_bytes(node->memory_type)); }
};

struct VectorPlan {
  // Nothing if the loop cannot be vectorized with any number of lanes.
  static std::optional<VectorPlan> of(const MainLoopCandidate& candidate);

  const StridedAccess& access_of(const Node& node) const;

  const Loop& loop;
  const CountedLoop& counted;
  std::vector<StridedAccess> accesses = {};  // In their order.
  std::vector<size_t> reductions = {};       // The numbers of those phis.
  bool descends = false;                     // Later iterations are at lower addresses, and so in lower lanes.
  bool has_stores = false;
  bool has_early_exits = false;  // Guards, and branches out of the loop apart from the one that counts it.
  bool may_fault = false;
};

// Computes a value that has a stride anew, with `values` for the phis of the loop's header.
Node* recompute(Graph& graph, const Loop& loop, Node* value, std::span<Node* const> values, AddNode add);

}  // namespace ijen::ir
