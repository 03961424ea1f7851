// Turns a branch to a bare deoptimization into a guard, and joins blocks that always follow one another.
//
// Neither changes what runs, but long blocks and guards are what the other passes work on best.
#include <algorithm>

#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

bool only_deoptimizes(const Block& block) {
  return block.nodes.size() == 1 && block.last().is(Op::Deoptimize) && block.predecessors.size() == 1 &&
         block.phis.empty();
}

void try_to_make_guard(Graph& graph, Block& block) {
  Node& branch = block.last();
  if (!branch.is(Op::Branch)) return;
  const bool exits_if_true = only_deoptimizes(*block.successors[0]);
  if (!exits_if_true && !only_deoptimizes(*block.successors[1])) return;
  Block& exit = *block.successors[exits_if_true ? 0 : 1];
  Block& onward = *block.successors[exits_if_true ? 1 : 0];

  branch.op = Op::Guard;
  if (graph.has_proofs) branch.type = Type::Proof;
  if (exits_if_true) branch.test = !branch.test;
  branch.deoptimize_like(exit.last());
  branch.resumes_past_test = true;
  block.append(graph.make(Op::Goto, Type::Void));
  block.successors = {&onward};
  exit.predecessors.clear();
}

bool can_join_successor(const Block& block) {
  return block.last().is(Op::Goto) && block.successors[0]->predecessors.size() == 1 && block.successors[0] != &block;
}

// The successor is left empty and unreachable.
void join_successor(Block& block) {
  Block& next = *block.successors[0];
  for (Node* phi : next.phis) phi->replacement = phi->input(0);
  block.nodes.pop_back();
  for (Node* node : next.nodes) block.append(node);
  block.take_loop_entry_from(next);
  block.successors = std::exchange(next.successors, {});
  for (Block* successor : block.successors) std::ranges::replace(successor->predecessors, &next, &block);
  next.nodes.clear();
  next.phis.clear();
}

}  // namespace

void tidy_blocks(Graph& graph) {
  for (Block* block : graph.blocks) {
    if (block->nodes.empty()) continue;  // It has been joined to an earlier one.
    try_to_make_guard(graph, *block);
    while (can_join_successor(*block)) {
      join_successor(*block);
      try_to_make_guard(graph, *block);
    }
  }
  graph.analyze();
  graph.settle();
}

}  // namespace ijen::ir
