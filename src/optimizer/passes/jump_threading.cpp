// An inlined predicate merges its answers into a phi, which its caller at once tests again. This sends each answer
// straight to where the test would send it.
//
// Sound because the phi is the block's only value and the test its only use, so no later block loses a definition.
#include <algorithm>

#include "optimizer/ir/simplify.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// Predecessors of a phi's block all end in a Goto, so one can take the test for itself.
void give_test_to(Graph& graph, Block& from, Block& block, Node* value) {
  Test test = block.last().test;
  Node* other = block.last()[1];
  normalize(graph, test, value, other);
  block.remove_predecessor(&from);
  from.successors.clear();
  if (const std::optional<bool> holds = evaluate(test, value, other))
    return add_edge(from, *block.successors[*holds ? 0 : 1]);
  from.nodes.pop_back();
  from.append(graph.make(Op::Branch, Type::Void, {value, other}));
  from.last().test = test;
  for (Block* successor : block.successors) {
    Block& edge = *graph.new_block(from.frequency * successor->frequency / std::max(block.frequency, 1e-9));
    edge.append(graph.make(Op::Goto, Type::Void));
    add_edge(from, edge);
    add_edge(edge, *successor);
  }
}

bool is_threadable(const Block& block, const std::vector<uint32_t>& uses) {
  if (block.phis.size() != 1 || block.nodes.size() != 1 || !block.last().is(Op::Branch) || block.is_loop_header())
    return false;
  const Node* phi = block.phis[0];
  auto is_constant = [](const Node* node) { return node->is(Op::Constant); };
  return block.last()[0] == phi && uses[phi->id] == 1 && is_constant(block.last()[1]) &&
         std::any_of(phi->inputs.begin(), phi->inputs.end(), is_constant) &&
         std::all_of(block.successors.begin(), block.successors.end(),
                     [](const Block* successor) { return successor->phis.empty(); }) &&
         std::all_of(block.predecessors.begin(), block.predecessors.end(),
                     [](const Block* from) { return from->last().is(Op::Goto); });
}

}  // namespace

void thread_jumps(Graph& graph) {
  const std::vector<uint32_t> uses = count_uses(graph);
  bool changed = false;
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    Block& block = *graph.blocks[i];
    if (!is_threadable(block, uses)) continue;
    while (!block.predecessors.empty()) give_test_to(graph, *block.predecessors[0], block, (*block.phis[0])[0]);
    changed = true;
  }
  if (changed) graph.analyze();
}

}  // namespace ijen::ir
