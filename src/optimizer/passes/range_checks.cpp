// Replaces the checks of an index that follows a loop's counter with checks of its first and last value, made once.
//
//   for (i = from; i < to; i++) a[i]     checks before the loop that     from >= 0 && to - 1 < a.length
//
// Sound because the two ends are computed in 64 bits, and further guards make sure that the counter does not wrap
// around. So every value in between is in range too. A loop that runs no iteration passes the checks of both ends. If a
// guard fails, the method is compiled again, and the loop keeps its checks.
#include <algorithm>

#include "optimizer/ir/evaluate.h"
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

// An index as `scale * counter + invariant + constant`. The scale is positive, so the index grows with the counter.
struct Affine {
  int64_t scale = 1;
  Node* invariant = nullptr;
  int64_t constant = 0;

  std::optional<Affine> plus(Node* term) const {
    if (term->is_constant()) return Affine{scale, invariant, constant + term->value};
    if (invariant != nullptr) return std::nullopt;
    return Affine{scale, term, constant};
  }

  std::optional<Affine> times(int64_t factor) const {
    constexpr int64_t kLargestScale = 1 << 16;
    if (invariant != nullptr || factor <= 0 || factor > kLargestScale / scale) return std::nullopt;
    return Affine{scale * factor, nullptr, constant * factor};
  }
};

class RangeCheckRemover {
 public:
  RangeCheckRemover(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted) {}

  void run() {
    for (Block* block : loop_.blocks) {
      // A check that only some iterations make may be there just because the index is out of range in the others.
      if (!loop_.always_runs(*block)) continue;
      for (Node* node : block->nodes) {
        const std::optional<Affine> index = index_checked_by(*node);
        if (!index) continue;
        check_ends(*node, *index);
        node->block = nullptr;
      }
      std::erase_if(block->nodes, [](const Node* node) { return node->block == nullptr; });
    }
  }

 private:
  static bool checks_upper_bound(const Node& check) {
    return check.test.relation == Relation::Below || check.test.relation == Relation::Lt;
  }

  // Nothing unless the node is a check that can be replaced.
  std::optional<Affine> index_checked_by(const Node& check) const {
    if (!check.is_speculative_guard() || &check == counted_.test) return std::nullopt;
    const bool checks_sign = check.test.relation == Relation::Ge && check[1]->is_constant(0);
    if ((!checks_sign && !checks_upper_bound(check)) || !loop_.is_invariant(check[1])) return std::nullopt;
    // Before the loop's own test, the counter takes one more value.
    if (!comes_before(*counted_.test, check)) return std::nullopt;
    return as_affine(check[0]);
  }

  // Wrapping on the way does no harm: if the exact value is in range, the int is that value.
  std::optional<Affine> as_affine(Node* value, int depth = 4) const {
    if (value == counted_.counter) return Affine{};
    const bool may_be_affine =
        value->is(Op::Add) || value->is_with_constant(Op::Mul) || value->is_with_constant(Op::Shl);
    if (depth == 0 || value->type != Type::Int || !may_be_affine) return std::nullopt;
    Node* varying = value->input(0);
    Node* fixed = value->input(1);
    if (value->is(Op::Add) && loop_.is_invariant(varying)) std::swap(varying, fixed);
    if (!loop_.is_invariant(fixed)) return std::nullopt;

    const std::optional<Affine> inner = as_affine(varying, depth - 1);
    if (!inner) return std::nullopt;
    if (value->is(Op::Add)) return inner->plus(fixed);
    return inner->times(value->is(Op::Mul) ? fixed->value : int64_t{1} << (fixed->value & 31));
  }

  // These work in 64 bits, before the loop.
  Node* compute(Op op, Node* a, Node* b) { return add_before(graph_, loop_, graph_.make(op, Type::Long, {a, b})); }
  Node* widen(Node* value) { return add_before(graph_, loop_, graph_.make(Op::Convert, Type::Long, {value})); }
  Node* number(int64_t value) { return graph_.long_constant(value); }

  void guard(Relation relation, Node* a, Node* b) {
    if (evaluate(relation, a, b) == true) return;
    guard_before(loop_, graph_.make_test(Op::Guard, Type::Void, relation, {a, b}), DeoptReason::RangeHoisted);
  }

  // Guards that `value + change` is still an int.
  void guard_against_wrapping(Node* value, int64_t change) {
    if (change > 0) guard(Relation::Le, value, number(INT32_MAX - change));
    if (change < 0) guard(Relation::Ge, value, number(INT32_MIN - change));
  }

  // Finds the least and the greatest value with which the counter passes the loop's test.
  void find_counter_range() {
    const int direction = counted_.direction();
    const int64_t step = std::abs(counted_.step);
    Node* first = widen(counted_.start());
    const int64_t short_of_limit = counted_.is_inclusive ? 0 : direction;
    Node* last = compute(Op::Add, widen(counted_.limit), number(-counted_.tested_offset - short_of_limit));
    if (counted_.may_wrap()) guard_against_wrapping(last, direction * (step + std::abs(counted_.tested_offset)));
    guard_against_wrapping(first, counted_.tested_offset);
    if (step > 1) {
      // The counter stops short of that last value, by less than a step.
      Node* distance = counted_.rises() ? compute(Op::Sub, last, first) : compute(Op::Sub, first, last);
      Node* rest = compute(Op::Rem, compute(Op::Max, distance, number(0)), number(step));
      last = compute(counted_.rises() ? Op::Sub : Op::Add, last, rest);
    }
    least_counter_ = counted_.rises() ? first : last;
    greatest_counter_ = counted_.rises() ? last : first;
  }

  Node* index_for(const Affine& index, Node* counter) {
    Node* value = compute(Op::Add, compute(Op::Mul, counter, number(index.scale)), number(index.constant));
    return index.invariant != nullptr ? compute(Op::Add, value, widen(index.invariant)) : value;
  }

  // Gives `harmless` instead of the value if the loop runs no iteration.
  Node* if_loop_runs(Node* value, int64_t harmless) {
    Node* choice = graph_.make_test(Op::Select, Type::Long, Relation::Le,
                                    {least_counter_, greatest_counter_, value, number(harmless)});
    return add_before(graph_, loop_, choice);
  }

  // As in `for (i = ...; i < a.length; i++) a[i]`.
  bool loop_test_implies(const Node& check, const Affine& index) const {
    const bool is_counter_or_less =
        index.scale == 1 && index.invariant == nullptr && index.constant <= counted_.tested_offset;
    return checks_upper_bound(check) && check[1] == counted_.limit && counted_.rises() && !counted_.is_inclusive &&
           is_counter_or_less;
  }

  // It checks both ends, whichever was asked for, since only then is the int sure to be the exact value.
  void check_ends(const Node& check, const Affine& index) {
    if (least_counter_ == nullptr) find_counter_range();
    Node* least = index_for(index, least_counter_);
    const bool is_surely_not_negative = least->is_constant() && least->value >= 0;
    if (!is_surely_not_negative) guard(Relation::Ge, if_loop_runs(least, INT32_MAX), number(0));
    if (loop_test_implies(check, index)) return;
    Node* bound = checks_upper_bound(check) ? widen(check[1]) : number(INT32_MAX);
    guard(Relation::Lt, if_loop_runs(index_for(index, greatest_counter_), INT64_MIN), bound);
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Node* least_counter_ = nullptr;  // Both are found when the first check needs them.
  Node* greatest_counter_ = nullptr;
};

}  // namespace

void remove_range_checks(Graph& graph) {
  for (const Loop& loop : graph.loops) {
    const std::optional<CountedLoop> counted = CountedLoop::of(loop);
    if (counted && may_guard_before(loop, DeoptReason::RangeHoisted)) RangeCheckRemover(graph, loop, *counted).run();
  }
}

}  // namespace ijen::ir
