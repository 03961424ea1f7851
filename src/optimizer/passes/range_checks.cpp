// Replaces the checks of a value that follows a loop's counter with checks of its first and last value, made once.
//
//   for (i = from; i < to; i++) a[i]     checks before the loop that     from >= 0 && to - 1 < a.length
//
// Sound because the value changes in only one direction, and loop_bounds.h gives its two ends without any wrapping. So
// every value in between is in range too. A loop that runs no iteration passes the checks of both ends. If a guard
// fails, the method is compiled again, and the loop keeps its checks.
//
// A check of alignment is made only for the first value, if the stride cannot change the bits that it tests.
#include <algorithm>
#include <bit>

#include "optimizer/passes/loop_bounds.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

using Iteration = LoopBounds::Iteration;

// That `value relation bound` holds in each iteration, where the bound does not change.
struct RangeCheck {
  Node* value;
  Relation relation;
  Node* bound;
};

// What can stand for a guard in front of its loop.
struct Replacement {
  Node* guard;
  std::vector<RangeCheck> checks = {};
  bool is_of_alignment = false;
};

class CheckFinder {
 public:
  CheckFinder(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted) {}

  // Nothing unless the node is a guard that can be replaced.
  std::optional<Replacement> replacement_for(Node& node) const {
    if (!node.is_speculative_guard() || &node == counted_.test || !is_integer(node[0]->type)) return std::nullopt;
    Replacement replacement{.guard = &node, .is_of_alignment = checks_alignment(node)};
    const bool is_replaceable = replacement.is_of_alignment || add_comparison(node, replacement.checks) ||
                                add_test_of_high_bits(node, replacement.checks);
    return is_replaceable ? std::optional(replacement) : std::nullopt;
  }

 private:
  bool has_trend(const Node* value) const { return trend_of(loop_, counted_, value).has_value(); }

  // (address & 7) == 0
  bool checks_alignment(const Node& guard) const {
    if (guard.test.relation != Relation::Eq || !guard[1]->is_constant(0) || !guard[0]->is_with_constant(Op::And))
      return false;
    const Node* address = guard[0]->input(0);
    const int64_t mask = guard[0]->input(1)->value;
    const std::optional<int64_t> stride = stride_of(loop_, address);
    const bool has_low_bits = mask > 0 && mask < INT32_MAX && std::has_single_bit<uint64_t>(mask + 1);
    return has_low_bits && stride && (*stride & mask) == 0 && has_trend(address);
  }

  bool add_comparison(const Node& guard, std::vector<RangeCheck>& checks) const {
    RangeCheck check{guard[0], guard.test.relation, guard[1]};
    if (!loop_.is_invariant(check.bound)) check = {guard[1], mirrored(guard.test.relation), guard[0]};
    const bool has_known_relation = is_signed_order(check.relation) || check.relation == Relation::Below;
    if (!has_known_relation || !loop_.is_invariant(check.bound) || !has_trend(check.value)) return false;
    checks.push_back(check);
    return true;
  }

  // The JDK tests many numbers at once, as in `(from | size) >= 0`, and `(abs(x) | abs(y)) >>> 31 == 0`.
  bool add_test_of_high_bits(const Node& guard, std::vector<RangeCheck>& checks) const {
    if (!guard[1]->is_constant(0)) return false;
    const int64_t most = range_of(guard[0]->type).most;
    if (guard.test.relation == Relation::Ge) return add_small_operands(guard[0], most, checks);
    if (guard.test.relation != Relation::Eq || !guard[0]->is_with_constant(Op::Ushr)) return false;
    const int64_t bits = guard[0]->input(1)->value;
    if (bits <= 0 || bits >= bits_in(guard[0]->type) - 1) return false;
    return add_small_operands(guard[0]->input(0), int64_t{1} << bits, checks);
  }

  // The value has no high bits if all that it is made of is below the bound.
  bool add_small_operands(Node* value, int64_t bound, std::vector<RangeCheck>& checks, int depth = 3) const {
    if (value->is_constant()) return value->value >= 0 && value->value < bound;
    if (has_trend(value)) {
      checks.push_back({value, Relation::Below, graph_.constant(value->type, bound)});
      return true;
    }
    if (depth == 0) return false;
    auto add_input = [&](size_t index) { return add_small_operands(value->input(index), bound, checks, depth - 1); };
    const bool is_absolute =
        value->is(Op::Max) && value->input(1)->is(Op::Neg) && value->input(1)->input(0) == value->input(0);
    if (is_absolute) return add_input(0);
    return (value->is(Op::And) || value->is(Op::Or) || value->is(Op::Xor)) && add_input(0) && add_input(1);
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
};

class RangeCheckRemover {
 public:
  RangeCheckRemover(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : loop_(loop), counted_(counted), bounds_(graph, loop, counted) {}

  bool remove(std::span<const Replacement> replacements) {
    for (const Replacement& replacement : replacements) {
      const Node& guard = *replacement.guard;
      if (replacement.is_of_alignment) bounds_.require_aligned(guard[0]->input(0), guard[0]->input(1)->value);
      // Before the loop's own test, the counter takes one more value.
      const Iteration end = comes_before(*counted_.test, guard) ? Iteration::Last : Iteration::Leaving;
      for (const RangeCheck& check : replacement.checks) check_ends(check, end);
    }
    if (!bounds_.commit(DeoptReason::RangeHoisted)) return false;
    for (const Replacement& replacement : replacements) std::erase(replacement.guard->block->nodes, replacement.guard);
    return true;
  }

 private:
  // It checks both ends, whichever was asked for, since only then is the value sure to be the exact one.
  void check_ends(const RangeCheck& check, Iteration end) {
    const LoopBounds::Exact bound = bounds_.widen(check.bound);
    const Range any = range_of(check.value->type);
    if (check.relation == Relation::Gt || check.relation == Relation::Ge) {
      require_of(check.value, end, check.relation, bound);
      return require_of(check.value, end, Relation::Le, bounds_.number(any.most));
    }
    const bool is_unsigned = check.relation == Relation::Below;
    require_of(check.value, end, Relation::Ge, bounds_.number(is_unsigned ? 0 : any.least));
    if (end == Iteration::Leaving || !loop_test_implies(check))
      require_of(check.value, end, is_unsigned ? Relation::Lt : check.relation, bound);
  }

  // As in `for (i = ...; i < a.length; i += step) a[i]`.
  bool loop_test_implies(const RangeCheck& check) const {
    const auto [base, offset] = BaseAndOffset::of(check.value);
    return base == counted_.counter && offset <= counted_.tested_offset && check.bound == counted_.limit &&
           counted_.rises && !counted_.is_inclusive;
  }

  void require_of(Node* value, Iteration end, Relation relation, LoopBounds::Exact bound) {
    const bool is_upper = relation == Relation::Lt || relation == Relation::Le;
    const LoopBounds::Exact nearest = is_upper ? bounds_.greatest(value, end) : bounds_.least(value, end);
    // Without an iteration, the last value lies before the first. So it passes too, if the first is not past the bound.
    const bool nears_bound = trend_of(loop_, counted_, value) == (is_upper ? Trend::Rising : Trend::Falling);
    const Range first = bounds_.value_in(Iteration::First, value).range;
    const bool starts_inside = is_upper ? first.most <= bound.range.least : first.least >= bound.range.most;
    if (end == Iteration::Leaving || (nears_bound && starts_inside)) {
      bounds_.require(nearest, relation, bound);
    } else {
      bounds_.require_if_loop_runs(nearest, relation, bound);
    }
  }

  const Loop& loop_;
  const CountedLoop& counted_;
  LoopBounds bounds_;
};

bool remove_range_checks_in(Graph& graph, const Loop& loop) {
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (!counted || !may_guard_before(loop, DeoptReason::RangeHoisted)) return false;
  const CheckFinder finder(graph, loop, *counted);
  std::vector<Replacement> replacements;
  for (const Block* block : loop.blocks) {
    // A check that only some iterations make may be there just because the index is out of range in the others.
    if (!loop.always_runs(*block)) continue;
    for (Node* node : block->nodes) {
      if (std::optional<Replacement> found = finder.replacement_for(*node)) replacements.push_back(std::move(*found));
    }
  }
  return !replacements.empty() && RangeCheckRemover(graph, loop, *counted).remove(replacements);
}

}  // namespace

bool remove_range_checks(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) changed |= remove_range_checks_in(graph, loop);
  return changed;
}

}  // namespace ijen::ir
