// An inlined predicate merges its answers into a phi, which its caller at once tests again. This sends each answer
// straight to where that test would send it.
//
//   if (x < 0) answer = 1; else answer = 0;     becomes     if (x < 0) A(); else B();
//   if (answer != 0) A(); else B();
//
// Sound because the phi is the block's only value and the test its only use, so no later block loses a definition.
#include <algorithm>

#include "optimizer/ir/evaluate.h"
#include "optimizer/ir/uses.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

bool only_tests_its_phi(const Block& block, const std::vector<uint32_t>& uses) {
  if (block.phis.size() != 1 || block.nodes.size() != 1 || !block.last().is(Op::Branch)) return false;
  const Node* phi = block.phis[0];
  const Node& branch = block.last();
  return branch[0] == phi && uses[phi->id] == 1 && branch[1]->is_constant();
}

bool is_threadable(const Block& block, const std::vector<uint32_t>& uses) {
  if (!only_tests_its_phi(block, uses) || block.is_loop_header()) return false;
  // Without a constant answer there is nothing to gain.
  return std::ranges::any_of(block.phis[0]->inputs, [](const Node* answer) { return answer->is_constant(); }) &&
         std::ranges::all_of(block.successors, [](const Block* to) { return to->phis.empty(); }) &&
         std::ranges::all_of(block.predecessors, [](const Block* from) { return from->last().is(Op::Goto); });
}

// The predecessor jumps to the right side if its answer decides the test. Otherwise it makes the test itself.
void bypass_for_first_predecessor(Graph& graph, Block& block) {
  constexpr double kLeastFrequency = 1e-9;
  Block& from = *block.predecessors[0];
  Test test = block.last().test;
  Node* answer = block.phis[0]->input(0);
  Node* other = block.last()[1];
  normalize(graph, test, answer, other);
  block.remove_predecessor(&from);
  from.successors.clear();
  if (const std::optional<bool> holds = evaluate(test, answer, other)) {
    add_edge(from, *block.successors[*holds ? 0 : 1]);
    return;
  }
  from.nodes.pop_back();
  from.append(graph.make_test(Op::Branch, Type::Void, test, {answer, other}));
  for (Block* successor : block.successors) {
    Block& edge = *graph.new_block(from.frequency * successor->frequency / std::max(block.frequency, kLeastFrequency));
    add_edge(from, edge);
    graph.add_goto(edge, *successor);
  }
}

}  // namespace

void thread_jumps(Graph& graph) {
  const std::vector<uint32_t> uses = count_uses(graph);
  bool changed = false;
  // It goes backward, since a predecessor that takes over a test may be threadable in its turn.
  for (ptrdiff_t i = std::ssize(graph.blocks) - 1; i >= 0; --i) {
    Block& block = *graph.blocks[i];
    if (!is_threadable(block, uses)) continue;
    while (!block.predecessors.empty()) bypass_for_first_predecessor(graph, block);
    changed = true;
  }
  if (changed) graph.analyze();
}

}  // namespace ijen::ir
