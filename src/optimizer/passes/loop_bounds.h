// Works out, in front of a counted loop, what its values will be in its first and its last iteration.
//
// All of that is computed in 64 bits, where nothing may wrap around. Whatever has to be assumed for this, such as that
// a long is not huge or that a step leads toward the limit, is collected as guards. The user adds its own, and then
// commits them all or gives up. The nodes that have been made in vain are dead code.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "optimizer/ir/range.h"
#include "optimizer/passes/trend.h"

namespace ijen::ir {

class LoopBounds {
 public:
  // `Last` is the last iteration that passes the loop's test, and `Leaving` the one after it. If no iteration passes,
  // `Last` is somewhere before the first.
  enum class Iteration : uint8_t { First, Last, Leaving };

  // A long in the preheader that holds a number without any wrapping.
  struct Exact {
    Node* node;
    Range range;
  };

  LoopBounds(Graph& graph, const Loop& loop, const CountedLoop& counted);

  // Of a value that has a trend. The loop's own value is that number, cut down to its type.
  Exact value_in(Iteration iteration, Node* value);
  // Of all iterations from the first to `end`.
  Exact least(Node* value, Iteration end) { return extreme(Op::Min, value, end); }
  Exact greatest(Node* value, Iteration end) { return extreme(Op::Max, value, end); }
  // How many iterations pass the loop's test.
  Exact passes();
  // An invariant as it is. It may be huge, so it is only for comparing.
  Exact widen(Node* invariant);
  Exact number(int64_t value) { return {graph_.long_constant(value), {value, value}}; }

  // The relation is a signed order.
  void require(Exact a, Relation relation, Exact b);
  // The same, but it is met in any case if no iteration passes the loop's test.
  void require_if_loop_runs(Exact a, Relation relation, Exact b);
  // That the loop ends after at most about so many iterations.
  void require_at_most(int64_t iterations);
  // That the value has none of those low bits in the first iteration.
  void require_aligned(Node* value, int64_t mask);

  bool needs_guards() const { return !guards_.empty(); }
  // Puts the guards in front of the loop. False if it may not, or if one would always fail.
  bool commit(DeoptReason reason);

 private:
  Node* compute(Op op, Node* a, Node* b);
  Exact within(Exact value, int64_t most);
  Exact sum(Exact a, Exact b);
  Exact difference(Exact a, Exact b);
  Exact product(Exact a, Exact b);
  Exact step_of(Node* phi);
  void examine_counter();
  Exact distance();
  Exact compute_value_in(Iteration iteration, Node* value);
  Exact induction_in(Iteration iteration, Node* phi);
  Exact extreme(Op which, Node* value, Iteration end);
  void require_exact_widenings(Node* value, Iteration end);
  void require_no_wrapping(Node* value, Iteration end);
  void add_guard(Relation relation, Node* a, Node* b);

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Exact first_ = {};     // Of the counter.
  Exact farthest_ = {};  // With which it would still pass the test.
  Exact stride_ = {};    // The size of its step, which is positive.
  std::optional<Exact> passes_;
  std::map<std::pair<const Node*, Iteration>, Exact> values_;
  std::map<const Node*, Node*> widened_;
  std::vector<Node*> guards_;  // In no block yet.
  bool is_hopeless_ = false;
};

}  // namespace ijen::ir
