#include "optimizer/passes/trend.h"

#include "optimizer/ir/range.h"

namespace ijen::ir {
namespace {

constexpr int kDeepestExpression = 7;
constexpr int64_t kLargestShift = 30;

bool has_small_count(const Node& shift) {
  return shift[1]->is_constant() && shift[1]->value >= 0 && shift[1]->value <= kLargestShift;
}

Trend reversed(Trend trend) {
  if (trend == Trend::Rising) return Trend::Falling;
  return trend == Trend::Falling ? Trend::Rising : trend;
}

// Of a value with that trend, times an invariant.
Trend scaled(Trend trend, const Node* factor) {
  const Range range = range_of(factor);
  if (trend == Trend::Flat || range.least >= 0) return trend;
  return range.most <= 0 ? reversed(trend) : Trend::Unknown;
}

std::optional<Trend> trend_of_sum(std::optional<Trend> a, std::optional<Trend> b) {
  if (!a || !b) return std::nullopt;
  if (*a == Trend::Flat) return b;
  if (*b == Trend::Flat || (*a == *b && *a != Trend::Unknown)) return a;
  return std::nullopt;
}

// Larger factors and terms are those of hash functions, which are meant to wrap around.
bool is_modest(const Node* value) {
  constexpr int64_t kLargestConstant = int64_t{1} << 47;
  return !value->is_constant() || range_of(value).lies_within({-kLargestConstant, kLargestConstant});
}

std::optional<Trend> trend_within(const Loop& loop, const CountedLoop& counted, const Node* value, int depth) {
  if (!is_integer(value->type) || !is_modest(value)) return std::nullopt;
  if (loop.is_invariant(value)) return Trend::Flat;
  if (value == counted.counter) return counted.rises ? Trend::Rising : Trend::Falling;
  if (const std::optional<Induction> induction = Induction::of(loop, value)) {
    if (!is_modest(induction->amount)) return std::nullopt;
    return scaled(induction->is_subtracted ? Trend::Falling : Trend::Rising, induction->amount);
  }
  if (depth == 0) return std::nullopt;
  auto input = [&](size_t index) { return trend_within(loop, counted, value->input(index), depth - 1); };
  auto negated_input = [&](size_t index) {
    const std::optional<Trend> trend = input(index);
    return trend ? std::optional(reversed(*trend)) : std::nullopt;
  };
  switch (value->op) {
    case Op::Add: return trend_of_sum(input(0), input(1));
    case Op::Sub: return trend_of_sum(input(0), negated_input(1));
    case Op::Neg: return negated_input(0);
    case Op::Convert: return input(0);
    case Op::Shl:
    case Op::Shr: return has_small_count(*value) ? input(0) : std::nullopt;
    case Op::Mul: {
      const size_t factor = loop.is_invariant(value->input(0)) ? 0 : 1;
      if (!loop.is_invariant(value->input(factor)) || !is_modest(value->input(factor))) return std::nullopt;
      const std::optional<Trend> trend = input(1 - factor);
      return trend ? std::optional(scaled(*trend, value->input(factor))) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

std::optional<int64_t> stride_within(const Loop& loop, const Node* value, int depth) {
  constexpr int64_t kLargestStride = int64_t{1} << 30;
  auto if_small = [](int64_t stride) {
    return stride >= -kLargestStride && stride <= kLargestStride ? std::optional(stride) : std::nullopt;
  };
  if (!is_integer(value->type)) return std::nullopt;
  if (loop.is_invariant(value)) return 0;
  if (const std::optional<Induction> induction = Induction::of(loop, value))
    return induction->amount->is_constant() ? if_small(induction->amount->value) : std::nullopt;
  if (depth == 0 || !value->is_pure() || value->inputs.empty()) return std::nullopt;
  const std::optional<int64_t> a = stride_within(loop, value->input(0), depth - 1);
  if (!a) return std::nullopt;
  switch (value->op) {
    case Op::Convert: return a;
    case Op::Neg: return -*a;
    case Op::Shl: return has_small_count(*value) ? if_small(*a << value->input(1)->value) : std::nullopt;
    case Op::Mul: {
      const Node& factor = *value->input(1);
      return factor.is_constant() && if_small(factor.value) ? if_small(*a * factor.value) : std::nullopt;
    }
    case Op::Add:
    case Op::Sub: {
      const std::optional<int64_t> b = stride_within(loop, value->input(1), depth - 1);
      if (!b) return std::nullopt;
      return if_small(value->is(Op::Add) ? *a + *b : *a - *b);
    }
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Trend> trend_of(const Loop& loop, const CountedLoop& counted, const Node* value) {
  return trend_within(loop, counted, value, kDeepestExpression);
}

std::optional<int64_t> stride_of(const Loop& loop, const Node* value) {
  return stride_within(loop, value, kDeepestExpression);
}

}  // namespace ijen::ir
