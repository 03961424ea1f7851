#include "optimizer/passes/counted_loop.h"

#include <algorithm>

#include "optimizer/ir/simplify.h"

namespace ijen::ir {
namespace {

constexpr int64_t kLargestStep = 1 << 16;

// `value` as `base + constant`.
std::pair<Node*, int64_t> split_offset(Node* value) {
  if (value->is(Op::Add) && (*value)[1]->is(Op::Constant)) return {(*value)[0], (*value)[1]->value};
  return {value, 0};
}

std::optional<CountedLoop> counted_by(const Loop& loop, const Node& node, Test goes_on) {
  Node* tested = node[0];
  Node* limit = node[1];
  if (tested->type != Type::Int || goes_on.relation < Relation::Lt || goes_on.relation > Relation::Le)
    return std::nullopt;
  if (loop.is_invariant(tested)) {
    std::swap(tested, limit);
    goes_on = goes_on.swapped();
  }
  const auto [counter, offset] = split_offset(tested);
  if (!counter->is(Op::Phi) || counter->block != loop.header || !loop.is_invariant(limit)) return std::nullopt;
  const auto [stepped, step] = split_offset((*counter)[1]);
  const bool rises = goes_on.relation == Relation::Lt || goes_on.relation == Relation::Le;
  if (stepped != counter || step == 0 || (step > 0) != rises || std::abs(step) > kLargestStep ||
      std::abs(offset) > kLargestStep)
    return std::nullopt;
  const bool is_inclusive = goes_on.relation == Relation::Le || goes_on.relation == Relation::Ge;
  return CountedLoop{counter, static_cast<int32_t>(step), static_cast<int32_t>(offset), limit, is_inclusive, &node};
}

}  // namespace

std::optional<CountedLoop> CountedLoop::of(const Loop& loop) {
  // A real exit first: a guard may be of a bound that the counter never nears.
  for (const Op op : {Op::Branch, Op::Guard}) {
    for (const Block* block : loop.blocks) {
      if (block->loop != &loop || !block->dominates(&loop.latch())) continue;
      for (const Node* node : block->nodes) {
        if (!node->is(op) ||
            (op == Op::Branch && loop.contains(block->successors[0]) == loop.contains(block->successors[1])))
          continue;
        const bool is_reversed = op == Op::Branch && !loop.contains(block->successors[0]);
        if (auto counted = counted_by(loop, *node, is_reversed ? !node->test : node->test)) return counted;
      }
    }
  }
  return std::nullopt;
}

std::optional<int64_t> cost_of_round(const Loop& loop) {
  if (!loop.is_innermost) return std::nullopt;
  constexpr int64_t kBytesForANode = 32, kCostOfAtomic = 20;
  int64_t cost = 0;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) {
      switch (node->op) {
        case Op::Call: return std::nullopt;
        case Op::Copy:
        case Op::NewArray: {
          const int64_t most_elements = range_of(node->inputs.back()).most;
          if (most_elements > kMostWorkBetweenPolls || (node->is(Op::NewArray) && node->inputs.size() > 1))
            return std::nullopt;
          cost += 1 + std::max<int64_t>(most_elements, 0) * sizeof(int64_t) / kBytesForANode;
          break;
        }
        default:
          cost += node->effect() == Effect::Writes && !node->is(Op::Store) ? kCostOfAtomic : 1;
          if (node->is(Op::Store) && node->order == MemoryOrder::SequentiallyConsistent) cost += kCostOfAtomic;
      }
    }
  }
  return cost;
}

Node* add_before(Graph& graph, const Loop& loop, Node* node) {
  Node* simpler = simplify(graph, node, [&](Node* other) { return add_before(graph, loop, other); });
  if (simpler == node) loop.preheader().insert_before_last(node);
  return simpler;
}

IndexForm IndexForm::of(Node* index) {
  const auto [sum, constant] = split_offset(index);
  if (!sum->is(Op::Add)) return {sum, nullptr, constant};
  const auto [first, with_first] = split_offset((*sum)[0]);
  const auto [second, with_second] = split_offset((*sum)[1]);
  return {first, second, constant + with_first + with_second};
}

bool CountedLoop::is_tested_before(const Node& node) const {
  if (node.block != test->block) return test->block->dominates(node.block);
  const std::vector<Node*>& nodes = node.block->nodes;
  return std::find(nodes.begin(), nodes.end(), test) < std::find(nodes.begin(), nodes.end(), &node);
}

}  // namespace ijen::ir
