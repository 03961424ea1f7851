#include "optimizer/passes/loop_bounds.h"

#include <algorithm>

#include "optimizer/ir/evaluate.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

constexpr int64_t kLargestExact = int64_t{1} << 62;
// A long that the program gives is assumed to be no larger. That covers every address.
constexpr int64_t kLargestGiven = int64_t{1} << 48;

int64_t magnitude_of(Range range) { return std::max(-range.least, range.most); }

// The int that a long was made from, or null.
Node* int_within(Graph& graph, Node* value) {
  if (value->is(Op::Convert) && value->input(0)->type == Type::Int) return value->input(0);
  const bool is_small_constant = value->is_constant() && range_of(value).lies_within(range_of(BasicType::Int));
  return is_small_constant ? graph.constant(Type::Int, value->value) : nullptr;
}

}  // namespace

LoopBounds::LoopBounds(Graph& graph, const Loop& loop, const CountedLoop& counted)
    : graph_(graph), loop_(loop), counted_(counted) {
  examine_counter();
}

Node* LoopBounds::compute(Op op, Node* a, Node* b) {
  return add_before(graph_, loop_, graph_.make(op, Type::Long, {a, b}));
}

LoopBounds::Exact LoopBounds::widen(Node* invariant) {
  if (invariant->type == Type::Long) return {invariant, range_of(invariant)};
  Node*& wide = widened_[invariant];
  if (wide == nullptr) wide = add_before(graph_, loop_, graph_.make(Op::Convert, Type::Long, {invariant}));
  return {wide, range_of(invariant)};
}

// Guards that the value is between -most and most.
LoopBounds::Exact LoopBounds::within(Exact value, int64_t most) {
  if (value.range.least < -most) {
    add_guard(Relation::NotAbove, compute(Op::Add, value.node, number(most).node), number(2 * most).node);
  } else if (value.range.most > most) {
    add_guard(Relation::Le, value.node, number(most).node);
  }
  return {value.node, {std::clamp(value.range.least, -most, most), std::clamp(value.range.most, -most, most)}};
}

LoopBounds::Exact LoopBounds::sum(Exact a, Exact b) {
  a = within(a, kLargestExact / 2);
  b = within(b, kLargestExact / 2);
  return {compute(Op::Add, a.node, b.node), {a.range.least + b.range.least, a.range.most + b.range.most}};
}

LoopBounds::Exact LoopBounds::difference(Exact a, Exact b) {
  a = within(a, kLargestExact / 2);
  b = within(b, kLargestExact / 2);
  return {compute(Op::Sub, a.node, b.node), {a.range.least - b.range.most, a.range.most - b.range.least}};
}

LoopBounds::Exact LoopBounds::product(Exact a, Exact b) {
  constexpr int64_t kLargestSmallerFactor = int64_t{1} << 31;
  if (magnitude_of(a.range) < magnitude_of(b.range)) std::swap(a, b);
  b = within(b, kLargestSmallerFactor);
  a = within(a, kLargestExact / 2 / std::max<int64_t>(magnitude_of(b.range), 1));
  const auto [least, most] = std::minmax({a.range.least * b.range.least, a.range.least * b.range.most,
                                          a.range.most * b.range.least, a.range.most * b.range.most});
  return {compute(Op::Mul, a.node, b.node), {least, most}};
}

LoopBounds::Exact LoopBounds::step_of(Node* phi) {
  const Induction induction = *Induction::of(loop_, phi);
  const Exact amount = value_in(Iteration::First, induction.amount);
  return induction.is_subtracted ? difference(number(0), amount) : amount;
}

// Makes sure that the counter goes straight to its limit, and that neither it nor its tested value wraps around.
void LoopBounds::examine_counter() {
  const int direction = counted_.direction();
  const int64_t short_of_limit = counted_.is_inclusive ? 0 : direction;
  first_ = value_in(Iteration::First, counted_.start());
  farthest_ = sum(value_in(Iteration::First, counted_.limit), number(-counted_.tested_offset - short_of_limit));
  const Exact step = step_of(counted_.counter);
  stride_ = counted_.rises ? step : difference(number(0), step);
  require(stride_, Relation::Gt, number(0));
  stride_.range = {std::max<int64_t>(stride_.range.least, 1), std::max<int64_t>(stride_.range.most, 1)};
  if (counted_.counter->type == Type::Long || !counted_.may_wrap()) return;

  const Exact first_tested = sum(first_, number(counted_.tested_offset));
  require(first_tested, Relation::Ge, number(INT32_MIN));
  require(first_tested, Relation::Le, number(INT32_MAX));
  const int64_t lead = counted_.rises ? std::max(counted_.tested_offset, 0) : std::min(counted_.tested_offset, 0);
  const Exact overshot = sum(sum(farthest_, step), number(lead));
  require(overshot, counted_.rises ? Relation::Le : Relation::Ge, number(counted_.rises ? INT32_MAX : INT32_MIN));
}

// It is negative if no iteration passes the test.
LoopBounds::Exact LoopBounds::distance() {
  return counted_.rises ? difference(farthest_, first_) : difference(first_, farthest_);
}

LoopBounds::Exact LoopBounds::passes() {
  if (!passes_) {
    const Exact covered = sum(distance(), stride_);
    // The guard of the stride's sign comes only later, so the divisor is kept from being zero.
    Node* divisor = compute(Op::Max, stride_.node, number(1).node);
    passes_ = {compute(Op::Div, compute(Op::Max, covered.node, number(0).node), divisor),
               {0, std::max<int64_t>(covered.range.most, 0) / stride_.range.least}};
  }
  return *passes_;
}

LoopBounds::Exact LoopBounds::induction_in(Iteration iteration, Node* phi) {
  const Exact start = value_in(Iteration::First, phi->input(0));
  if (iteration == Iteration::First) return start;
  const bool is_last = iteration == Iteration::Last;
  if (phi == counted_.counter && is_last && std::abs(counted_.step) == 1) return farthest_;
  const Exact steps = is_last ? sum(passes(), number(-1)) : passes();
  if (phi != counted_.counter) return sum(start, product(steps, step_of(phi)));
  // The counter stays near its start and its limit, so this product cannot be large.
  const int64_t reach = magnitude_of(stride_.range);
  return {compute(Op::Add, start.node, compute(Op::Mul, steps.node, step_of(phi).node)),
          {std::min(first_.range.least, farthest_.range.least) - reach,
           std::max(first_.range.most, farthest_.range.most) + reach}};
}

LoopBounds::Exact LoopBounds::value_in(Iteration iteration, Node* value) {
  if (loop_.is_invariant(value)) iteration = Iteration::First;
  if (const auto found = values_.find({value, iteration}); found != values_.end()) return found->second;
  const Exact exact = compute_value_in(iteration, value);
  values_[{value, iteration}] = exact;
  return exact;
}

LoopBounds::Exact LoopBounds::compute_value_in(Iteration iteration, Node* value) {
  if (loop_.is_invariant(value)) return within(widen(value), kLargestGiven);
  if (value->is(Op::Phi)) return induction_in(iteration, value);
  const Exact a = value_in(iteration, value->input(0));
  switch (value->op) {
    case Op::Add: return sum(a, value_in(iteration, value->input(1)));
    case Op::Sub: return difference(a, value_in(iteration, value->input(1)));
    case Op::Mul: return product(a, value_in(iteration, value->input(1)));
    case Op::Neg: return difference(number(0), a);
    case Op::Shl: return product(a, number(int64_t{1} << value->input(1)->value));
    case Op::Shr: {
      const int64_t count = value->input(1)->value;
      return {compute(Op::Shr, a.node, value->input(1)), {a.range.least >> count, a.range.most >> count}};
    }
    default: return a;  // A Convert.
  }
}

// Sums and products are right modulo 2^32 even if an int wraps on the way. But widening or shifting it right is not.
void LoopBounds::require_exact_widenings(Node* value, Iteration end) {
  if (loop_.is_invariant(value) || value->is(Op::Phi)) return;
  const bool uses_high_bits = value->is(Op::Convert) || value->is(Op::Shr);
  if (uses_high_bits && value->input(0)->type == Type::Int) return require_no_wrapping(value->input(0), end);
  for (Node* input : value->inputs) require_exact_widenings(input, end);
}

void LoopBounds::require_no_wrapping(Node* value, Iteration end) {
  if (value == counted_.counter) return;
  require(least(value, end), Relation::Ge, number(INT32_MIN));
  require(greatest(value, end), Relation::Le, number(INT32_MAX));
}

LoopBounds::Exact LoopBounds::extreme(Op which, Node* value, Iteration end) {
  require_exact_widenings(value, end);
  const Trend trend = *trend_of(loop_, counted_, value);
  if (trend != Trend::Unknown) {
    const bool is_at_end = trend == (which == Op::Max ? Trend::Rising : Trend::Falling);
    return value_in(is_at_end ? end : Iteration::First, value);
  }
  const Exact a = value_in(Iteration::First, value);
  const Exact b = value_in(end, value);
  return {compute(which, a.node, b.node), hull_of(a.range, b.range)};
}

void LoopBounds::require(Exact a, Relation relation, Exact b) {
  if (evaluate(relation, a.range, b.range) == true) return;
  // Most bounds are an int and a small constant, which one comparison of ints can then stand for.
  if (!a.range.lies_within({-kLargestExact, kLargestExact})) return add_guard(relation, a.node, b.node);
  const auto [base, offset] = BaseAndOffset::of(a.node);
  const bool is_of_int = int_within(graph_, base) != nullptr;
  if (is_of_int && b.node->is_constant() && b.range.lies_within({-kLargestExact / 2, kLargestExact / 2}))
    return add_guard(relation, base, number(b.node->value - offset).node);
  if (is_of_int && offset == -1 && relation == Relation::Lt) return add_guard(Relation::Le, base, b.node);
  add_guard(relation, a.node, b.node);
}

void LoopBounds::require_if_loop_runs(Exact a, Relation relation, Exact b) {
  if (evaluate(relation, a.range, b.range) == true) return;
  Node* harmless = number(relation == Relation::Lt || relation == Relation::Le ? INT64_MIN : INT64_MAX).node;
  const Relation runs = counted_.rises ? Relation::Le : Relation::Ge;
  Node* choice = graph_.make_test(Op::Select, Type::Long, runs, {first_.node, farthest_.node, a.node, harmless});
  add_guard(relation, add_before(graph_, loop_, choice), b.node);
}

void LoopBounds::require_at_most(int64_t iterations) {
  require(distance(), Relation::Lt, product(stride_, number(iterations)));
}

void LoopBounds::require_aligned(Node* value, int64_t mask) {
  add_guard(Relation::Eq, compute(Op::And, value_in(Iteration::First, value).node, number(mask).node), number(0).node);
}

void LoopBounds::add_guard(Relation relation, Node* a, Node* b) {
  Node* narrow_a = int_within(graph_, a);
  Node* narrow_b = int_within(graph_, b);
  if (narrow_a != nullptr && narrow_b != nullptr) {
    a = narrow_a;
    b = narrow_b;
  }
  if (const std::optional<bool> holds = evaluate(relation, a, b)) {
    if (!*holds) is_hopeless_ = true;
    return;
  }
  auto is_same = [&](const Node* guard) {
    return guard->test.relation == relation && guard->input(0) == a && guard->input(1) == b;
  };
  if (std::ranges::none_of(guards_, is_same))
    guards_.push_back(graph_.make_test(Op::Guard, Type::Void, relation, {a, b}));
}

bool LoopBounds::commit(DeoptReason reason) {
  if (is_hopeless_ || (needs_guards() && !may_guard_before(loop_, reason))) return false;
  for (Node* guard : guards_) guard_before(loop_, guard, reason);
  return true;
}

}  // namespace ijen::ir
