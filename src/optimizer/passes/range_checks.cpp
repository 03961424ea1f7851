// Replaces the checks of an index that follows a loop's counter with checks of its first and last value, made once.
//
// They are made in 64 bits, and one more makes sure that the counter does not wrap, so every value in between is in
// range too. A loop that runs no round passes them all. If one fails, the loop is compiled again with its checks.
#include <algorithm>

#include "optimizer/ir/simplify.h"
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr int64_t kLargestScale = 1 << 16;

// scale * counter + invariant + constant
struct Affine {
  int64_t scale = 1;
  Node* invariant = nullptr;
  int64_t constant = 0;
};

class RangeCheckRemover {
 public:
  RangeCheckRemover(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted) {}

  void run() {
    for (Block* block : loop_.blocks) {
      // A check on a path that only some rounds take may be there just because the index is out of range in others.
      if (!block->dominates(&loop_.latch())) continue;
      std::vector<const Node*> removed;
      for (const Node* node : block->nodes) {
        if (node->is(Op::Guard) && node != counted_.test && node->reason != DeoptReason::Expected && replace(*node))
          removed.push_back(node);
      }
      std::erase_if(block->nodes,
                    [&](const Node* node) { return std::find(removed.begin(), removed.end(), node) != removed.end(); });
    }
  }

 private:
  // Wrapping on the way does no harm: if the exact value is in range, the int is that value.
  std::optional<Affine> as_affine(Node* value, int depth = 4) const {
    if (value == counted_.counter) return Affine{};
    if (depth == 0 || value->type != Type::Int || value->effect() != Effect::Pure || value->inputs.size() != 2)
      return std::nullopt;
    Node* varying = (*value)[0];
    Node* fixed = (*value)[1];
    if (value->is(Op::Add) && loop_.is_invariant(varying)) std::swap(varying, fixed);
    std::optional<Affine> form = loop_.is_invariant(fixed) ? as_affine(varying, depth - 1) : std::nullopt;
    if (!form) return form;
    if (value->is(Op::Add) && fixed->is(Op::Constant))
      return Affine{form->scale, form->invariant, form->constant + fixed->value};
    if (form->invariant != nullptr) return std::nullopt;
    if (value->is(Op::Add)) return Affine{form->scale, fixed, form->constant};
    if (!fixed->is(Op::Constant) || (!value->is(Op::Shl) && !value->is(Op::Mul))) return std::nullopt;
    const int64_t factor = value->is(Op::Shl) ? int64_t{1} << (fixed->value & 31) : fixed->value;
    if (factor <= 0 || factor > kLargestScale / form->scale) return std::nullopt;
    return Affine{form->scale * factor, nullptr, form->constant * factor};
  }

  Node* add(Node* node) { return add_before(graph_, loop_, node); }
  Node* number(int64_t value) { return graph_.constant(Type::Long, value); }
  Node* widen(Node* value) { return add(graph_.make(Op::Convert, Type::Long, {value})); }
  Node* sum(Node* a, Node* b) { return add(graph_.make(Op::Add, Type::Long, {a, b})); }

  void guard(Relation relation, Node* a, Node* b) {
    if (evaluate(relation, a, b) != true) guard_before(graph_, loop_, relation, a, b, DeoptReason::RangeHoisted);
  }

  // Finds the counter's first and last value after the test.
  void find_ends() {
    const int direction = counted_.step > 0 ? 1 : -1;
    first_ = widen(counted_.start());
    last_ = sum(widen(counted_.limit), number(-counted_.tested_offset - (counted_.is_inclusive ? 0 : direction)));
    const int64_t reach = std::abs(counted_.step) + std::abs(counted_.tested_offset);
    if (reach > 1 || counted_.is_inclusive) {
      guard(direction > 0 ? Relation::Le : Relation::Ge, last_,
            number(direction > 0 ? INT32_MAX - reach : INT32_MIN + reach));
    }
    if (counted_.tested_offset != 0) {
      guard(counted_.tested_offset > 0 ? Relation::Le : Relation::Ge, first_,
            number((counted_.tested_offset > 0 ? INT32_MAX : INT32_MIN) - int64_t{counted_.tested_offset}));
    }
    if (std::abs(counted_.step) > 1) {
      // It stops short of the limit, by less than a step.
      Node* distance =
          add(graph_.make(Op::Sub, Type::Long, {direction > 0 ? last_ : first_, direction > 0 ? first_ : last_}));
      Node* rest = add(
          graph_.make(Op::Rem, Type::Long,
                      {add(graph_.make(Op::Max, Type::Long, {distance, number(0)})), number(std::abs(counted_.step))}));
      last_ = add(graph_.make(direction > 0 ? Op::Sub : Op::Add, Type::Long, {last_, rest}));
    }
    if (direction < 0) std::swap(first_, last_);
  }

  // `if_idle` if the loop runs no round.
  Node* value_at(const Affine& form, Node* counter, int64_t if_idle) {
    Node* value = sum(add(graph_.make(Op::Mul, Type::Long, {counter, number(form.scale)})), number(form.constant));
    if (form.invariant != nullptr) value = sum(value, widen(form.invariant));
    if (value->is(Op::Constant) && if_idle > 0 && value->value >= 0) return value;
    Node* chosen = graph_.make(Op::Select, Type::Long, {first_, last_, value, number(if_idle)});
    chosen->test = Relation::Le;
    return add(chosen);
  }

  bool replace(const Node& check) {
    const Relation relation = check.test.relation;
    const bool checks_least = relation == Relation::Below || (relation == Relation::Ge && check[1]->is_constant(0));
    const bool checks_most = relation == Relation::Below || relation == Relation::Lt;
    if ((!checks_least && !checks_most) || !loop_.is_invariant(check[1]) || !counted_.is_tested_before(check))
      return false;
    const std::optional<Affine> form = as_affine(check[0]);
    if (!form) return false;
    if (first_ == nullptr) find_ends();
    // Both ends, whichever was asked for, since only then is the int sure to be the exact value.
    guard(Relation::Ge, value_at(*form, first_, INT32_MAX), number(0));
    const bool is_whole_range = checks_most && counted_.step > 0 && !counted_.is_inclusive &&
                                check[1] == counted_.limit && form->scale == 1 && form->invariant == nullptr &&
                                form->constant <= counted_.tested_offset;
    if (!is_whole_range)
      guard(Relation::Lt, value_at(*form, last_, INT64_MIN), checks_most ? widen(check[1]) : number(INT32_MAX));
    return true;
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Node* first_ = nullptr;  // The least, once both are known.
  Node* last_ = nullptr;
};

}  // namespace

void remove_range_checks(Graph& graph) {
  for (const Loop& loop : graph.loops) {
    const std::optional<CountedLoop> counted = CountedLoop::of(loop);
    if (counted && may_guard_before(loop, DeoptReason::RangeHoisted)) RangeCheckRemover(graph, loop, *counted).run();
  }
}

}  // namespace ijen::ir
