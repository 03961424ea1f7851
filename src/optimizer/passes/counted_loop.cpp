#include "optimizer/passes/counted_loop.h"

namespace ijen::ir {
namespace {

// This keeps all sums and products of steps and offsets far from overflowing.
constexpr int64_t kLargestStep = 1 << 16;

struct BaseAndOffset {
  Node* base;
  int64_t offset;
};

BaseAndOffset split_offset(Node* value) {
  if (value->is_with_constant(Op::Add)) return {value->input(0), value->input(1)->value};
  return {value, 0};
}

std::optional<CountedLoop> counted_by(const Loop& loop, const LoopTest& test) {
  Node* tested = test.node->input(0);
  Node* limit = test.node->input(1);
  Relation relation = test.to_go_on.relation;
  if (tested->type != Type::Int || !is_signed_order(relation)) return std::nullopt;
  if (loop.is_invariant(tested)) {
    std::swap(tested, limit);
    relation = mirrored(relation);
  }
  const auto [counter, offset] = split_offset(tested);
  if (!counter->is(Op::Phi) || counter->block != loop.header || !loop.is_invariant(limit)) return std::nullopt;

  const auto [stepped, step] = split_offset(counter->input(1));
  const bool limit_is_above = relation == Relation::Lt || relation == Relation::Le;
  const bool nears_limit = limit_is_above ? step > 0 : step < 0;
  if (stepped != counter || !nears_limit) return std::nullopt;
  if (std::abs(step) > kLargestStep || std::abs(offset) > kLargestStep) return std::nullopt;
  return CountedLoop{.counter = counter,
                     .step = static_cast<int32_t>(step),
                     .tested_offset = static_cast<int32_t>(offset),
                     .limit = limit,
                     .is_inclusive = relation == Relation::Le || relation == Relation::Ge,
                     .test = test.node};
}

}  // namespace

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
      if (const std::optional<CountedLoop> counted = counted_by(loop, test)) return counted;
    }
  }
  return std::nullopt;
}

IndexForm IndexForm::of(Node* index) {
  const auto [sum, constant] = split_offset(index);
  if (!sum->is(Op::Add)) return {sum, nullptr, constant};
  const BaseAndOffset first = split_offset(sum->input(0));
  const BaseAndOffset second = split_offset(sum->input(1));
  return {first.base, second.base, constant + first.offset + second.offset};
}

}  // namespace ijen::ir
