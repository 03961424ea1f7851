#include "optimizer/passes/counted_loop.h"

#include <algorithm>

namespace ijen::ir {
namespace {

// This keeps all sums and products of steps and offsets far from overflowing.
constexpr int64_t kLargestStep = 1 << 16;

bool is_small(int64_t number) { return number >= -kLargestStep && number <= kLargestStep; }

}  // namespace

BaseAndOffset BaseAndOffset::of(Node* value) {
  if (value->is_with_constant(Op::Add)) return {value->input(0), value->input(1)->value};
  return {value, 0};
}

std::optional<Induction> Induction::of(const Loop& loop, const Node* value) {
  if (!value->is(Op::Phi) || value->block != loop.header || !is_integer(value->type)) return std::nullopt;
  const Node& next = *value->input(1);
  if (!next.is(Op::Add) && !next.is(Op::Sub)) return std::nullopt;
  const bool is_subtracted = next.is(Op::Sub);
  if (is_subtracted && next[1]->is_constant()) return std::nullopt;  // It has not been simplified.
  if (next[0] == value && loop.is_invariant(next[1])) return Induction{next[1], is_subtracted};
  if (next[1] == value && loop.is_invariant(next[0]) && !is_subtracted) return Induction{next[0], false};
  return std::nullopt;
}

std::optional<CountedLoop> CountedLoop::by(const Loop& loop, const LoopTest& test) {
  Node* tested = test.node->input(0);
  Node* limit = test.node->input(1);
  Relation relation = test.to_go_on.relation;
  if (!is_integer(tested->type) || !is_signed_order(relation)) return std::nullopt;
  if (loop.is_invariant(tested)) {
    std::swap(tested, limit);
    relation = mirrored(relation);
  }
  const auto [counter, offset] = BaseAndOffset::of(tested);
  const std::optional<Induction> induction = Induction::of(loop, counter);
  if (!induction || !loop.is_invariant(limit) || !is_small(offset)) return std::nullopt;
  const bool rises = relation == Relation::Lt || relation == Relation::Le;
  const Node& amount = *induction->amount;
  if (amount.is_constant() && (rises ? amount.value <= 0 : amount.value >= 0)) return std::nullopt;
  return CountedLoop{.counter = counter,
                     .step = amount.is_constant() && is_small(amount.value) ? static_cast<int32_t>(amount.value) : 0,
                     .tested_offset = static_cast<int32_t>(offset),
                     .limit = limit,
                     .rises = rises,
                     .is_inclusive = relation == Relation::Le || relation == Relation::Ge,
                     .test = test.node};
}

std::vector<LoopTest> tests_of_each_iteration(const Loop& loop) {
  std::vector<LoopTest> tests;
  for (const Block* block : loop.blocks) {
    if (block->loop != &loop || !loop.always_runs(*block)) continue;
    for (Node* node : block->nodes) {
      if (node->is(Op::Guard)) tests.push_back({node, node->test});
    }
    Node& last = block->last();
    if (last.is(Op::Branch) && loop.is_left_from(*block))
      tests.push_back({&last, loop.contains(block->successors[0]) ? last.test : !last.test});
  }
  return tests;
}

std::optional<CountedLoop> CountedLoop::of(const Loop& loop) {
  const std::vector<LoopTest> tests = tests_of_each_iteration(loop);
  // A real exit is preferred, since a guard may test a bound that the counter never nears.
  for (const Op op : {Op::Branch, Op::Guard}) {
    for (const LoopTest& test : tests) {
      if (!test.node->is(op)) continue;
      const std::optional<CountedLoop> counted = by(loop, test);
      // Only a real exit is a sign that a variable step leads toward the limit.
      if (counted && (counted->step != 0 || op == Op::Branch)) return counted;
    }
  }
  return std::nullopt;
}

bool has_other_exits(const Loop& loop, const CountedLoop& counted) {
  return std::ranges::any_of(
      loop.blocks, [&](const Block* block) { return loop.is_left_from(*block) && &block->last() != counted.test; });
}

IndexForm IndexForm::of(Node* index) {
  const auto [sum, constant] = BaseAndOffset::of(index);
  if (!sum->is(Op::Add)) return {sum, nullptr, constant};
  const BaseAndOffset first = BaseAndOffset::of(sum->input(0));
  const BaseAndOffset second = BaseAndOffset::of(sum->input(1));
  return {first.base, second.base,
          static_cast<int64_t>(static_cast<uint64_t>(constant) + first.offset + second.offset)};
}

}  // namespace ijen::ir
