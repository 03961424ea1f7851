// Deciding whether a counted loop can be vectorized, and with which lanes. vectorizing.cpp then writes the new loop.
//
// A loop's results are its stores and its *reductions*, which are the values that it accumulates, such as a sum. All
// that they are computed from must have a vector instruction, and be at neighbouring elements in neighbouring
// iterations.
#pragma once

#include <optional>
#include <vector>

#include "optimizer/passes/main_loop.h"

namespace ijen::ir {

// In each iteration, a phi of the header is combined with some terms: `sum = sum + a[i] - b[i]`.
struct Reduction {
  struct Term {
    Op op;  // That of the reduction, or Sub in a sum.
    Node* value;
  };

  size_t phi_number;
  Op op;
  std::vector<Term> terms = {};
};

struct VectorPlan {
  // Nothing if the loop cannot be vectorized.
  static std::optional<VectorPlan> of(const MainLoopCandidate& candidate);

  std::vector<Node*> body;        // The loop's nodes that become vector nodes, in their order.
  std::vector<Node*> invariants;  // Those that the body uses as vectors.
  std::vector<Reduction> reductions;
  bool uses_counter = false;  // As a value, and not only as an index.
  int lanes = 0;
  // If the loop stores only bytes or shorts and only the low bits of each value count, all lanes have this type.
  std::optional<BasicType> narrow_type;
  std::vector<MainLoop::Pair> must_differ;  // Arrays that must not be the same one.

  BasicType lane_type_of(const Node* node) const;
};

// The access's index, with the counter first if it is a part of it.
IndexForm index_form_of(const Node& access, const Node* counter);

}  // namespace ijen::ir
