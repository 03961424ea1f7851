// Turns a branch to a bare deoptimization into a guard, and joins blocks that always follow one another.
#include <algorithm>

#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

void turn_into_guard(Graph& graph, Block& block) {
  Node& branch = block.last();
  for (size_t side = 0; side < 2; ++side) {
    Block& exit = *block.successors[side];
    if (exit.nodes.size() != 1 || !exit.last().is(Op::Deoptimize) || exit.predecessors.size() != 1 ||
        !exit.phis.empty())
      continue;
    branch.op = Op::Guard;
    if (graph.has_proofs) branch.type = Type::Proof;
    branch.resumes_past_test = true;
    branch.test = side == 0 ? !branch.test : branch.test;
    branch.state = exit.last().state;
    branch.virtual_states = exit.last().virtual_states;
    branch.reason = exit.last().reason;
    block.append(graph.make(Op::Goto, Type::Void));
    block.successors = {block.successors[1 - side]};
    exit.predecessors.clear();
    return;
  }
}

bool join_successor(Block& block) {
  if (!block.last().is(Op::Goto)) return false;
  Block& next = *block.successors[0];
  if (next.predecessors.size() != 1 || &next == &block) return false;
  for (Node* phi : next.phis) phi->replacement = (*phi)[0];
  block.nodes.pop_back();
  for (Node* node : next.nodes) block.append(node);
  block.loop_entry_state = next.loop_entry_state;
  block.loop_entry_virtual_states = next.loop_entry_virtual_states;
  block.successors = std::exchange(next.successors, {});
  for (Block* successor : block.successors)
    std::replace(successor->predecessors.begin(), successor->predecessors.end(), &next, &block);
  next.nodes.clear();
  next.phis.clear();
  return true;
}

}  // namespace

void tidy_blocks(Graph& graph) {
  for (Block* block : graph.blocks) {
    while (!block->nodes.empty()) {
      if (block->last().is(Op::Branch)) turn_into_guard(graph, *block);
      if (!join_successor(*block)) break;
    }
  }
  graph.analyze();
  graph.settle();
}

}  // namespace ijen::ir
