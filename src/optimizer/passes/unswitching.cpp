// Makes two loops of one that tests the same thing in every iteration, and tests it once before them.
//
//   for (...) { if (flag) A(); else B(); }     becomes     if (flag) for (...) A(); else for (...) B();
//
// The pass only copies the hottest such loop and adds the test in front, which is sound whichever way that goes. Value
// numbering then removes the test from both loops.
#include <algorithm>

#include "optimizer/ir/cloner.h"
#include "optimizer/passes/loop_work.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr double kLeastShareTested = 0.3;  // Of the iterations.

// Null if the loop is to stay as it is.
const Node* branch_to_unswitch(const Loop& loop) {
  if (!is_worth_copying(loop)) return nullptr;
  for (const Block* block : loop.blocks) {
    const Node& last = block->last();
    const bool is_invariant = last.is(Op::Branch) && loop.is_invariant(last[0]) && loop.is_invariant(last[1]);
    const bool is_frequent = block->frequency >= kLeastShareTested * loop.header->frequency;
    if (is_invariant && is_frequent && !loop.is_left_from(*block)) return &last;
  }
  return nullptr;
}

// The original loop serves the branch's first side, and the copy its second.
void unswitch(Graph& graph, const Loop& loop, const Node& branch) {
  constexpr double kAgainstZero = 1e-9;
  const std::vector<Block*>& sides = branch.block->successors;
  const double copy_share =
      (sides[1]->frequency + kAgainstZero) / (sides[0]->frequency + sides[1]->frequency + 2 * kAgainstZero);

  Block& before = loop.preheader();
  const std::vector<Node*> starts = values_on_edge(before, *loop.header);
  Graph::reopen(before);
  before.append(graph.clone(branch));
  auto add_preheader = [&](double share) -> Block& {
    Block& preheader = *graph.new_block(before.frequency * share);
    preheader.take_loop_entry_from(before);
    add_edge(before, preheader);
    return preheader;
  };
  graph.add_goto_in_place_of(add_preheader(1 - copy_share), *loop.header, before);
  Cloner cloner(graph, loop.blocks);
  cloner.copy_loop(add_preheader(copy_share), starts, copy_share);

  // The side that a loop serves keeps its frequency, since all of its runs are in that loop.
  for (Block* block : loop.blocks) {
    if (sides[1]->dominates(block)) cloner.copy_of(*block).frequency = block->frequency;
    if (!sides[0]->dominates(block)) block->frequency *= 1 - copy_share;
  }
  cloner.rejoin();
}

}  // namespace

bool unswitch_loop(Graph& graph) {
  const Loop* hottest = nullptr;
  const Node* its_branch = nullptr;
  for (const Loop& loop : graph.loops) {
    if (hottest != nullptr && loop.header->frequency <= hottest->header->frequency) continue;
    if (const Node* branch = branch_to_unswitch(loop)) {
      hottest = &loop;
      its_branch = branch;
    }
  }
  if (hottest == nullptr) return false;
  unswitch(graph, *hottest, *its_branch);
  return true;
}

}  // namespace ijen::ir
