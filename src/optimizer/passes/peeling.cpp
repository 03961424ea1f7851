// Copies a loop's first iteration in front of it, if that settles a test for all the others.
//
//   for (...) { if (x == null) break; A(); }     becomes     if (x != null) { A(); for (...) A(); }
//
// That serves the tests that hoisting has to leave: exits, guards that are known to fail at times, and all guards of a
// loop where a hoisted one has failed. It also serves a flag that only the first iteration finds set. The pass only
// copies the hottest such loop's iteration, which is sound since the copy leads to the loop as its latch does. Value
// numbering then removes the tests from the loop.
//
// `vector-peeling` does the same for a loop that is given a real object of the Vector API, and replaces it in each
// iteration. From the second on, escape analysis can then keep that value in a register.
#include <algorithm>

#include "optimizer/ir/cloner.h"
#include "optimizer/ir/proofs.h"
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/loop_work.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

// Whether it is a phi of the header that has one value in all iterations but the first.
bool settles_after_first_iteration(const Loop& loop, const Node* value) {
  return value->is(Op::Phi) && value->block == loop.header && value->input(1)->is_constant();
}

bool gains_by_peeling(const Loop& loop) {
  if (!is_worth_copying(loop) || !has_poll(loop) || !work_per_iteration(loop)) return false;
  for (const LoopTest& test : tests_of_each_iteration(loop)) {
    if (loop.is_invariant(test.node->input(0)) && loop.is_invariant(test.node->input(1))) return true;
  }
  return std::ranges::any_of(loop.blocks, [&](const Block* block) {
    const Node& last = block->last();
    return last.is(Op::Branch) && settles_after_first_iteration(loop, last[0]) && last[1]->is_constant();
  });
}

bool replaces_real_vector(const Loop& loop) {
  constexpr size_t kMostNodes = 2000;
  auto is_boxed_here = [](const Node* value) {
    auto is_box = [](Node* input) { return without_casts(input)->is(Op::BoxVector); };
    return value->is(Op::BoxVector) || (value->is(Op::Phi) && std::ranges::any_of(value->inputs, is_box));
  };
  auto starts_real = [&](const Node* phi) {
    return is_boxed_here(without_casts(phi->input(1))) && !is_boxed_here(without_casts(phi->input(0)));
  };
  return std::ranges::any_of(loop.header->phis, starts_real) && has_poll(loop) && loop.node_count() <= kMostNodes;
}

void peel(Graph& graph, const Loop& loop) {
  Block& before = loop.preheader();
  Block& header = *loop.header;
  const double share = before.frequency < header.frequency ? before.frequency / header.frequency : 1;
  const std::vector<Node*> starts = values_on_edge(before, header);
  Graph::reopen(before);
  Cloner cloner(graph, loop.blocks);
  cloner.copy_once(before, starts, share);
  std::erase(before.nodes, cloner.copy_of(header.nodes[0]));  // The poll.

  Block& preheader = cloner.copy_of(loop.latch());
  graph.add_goto_in_place_of(preheader, header, before);
  enter_loop_with(graph, loop, cloner.next_values());
  for (Block* block : loop.blocks) block->frequency *= 1 - share;
  cloner.rejoin();
}

bool peel_hottest(Graph& graph, bool (*gains)(const Loop&)) {
  const Loop* hottest = nullptr;
  for (const Loop& loop : graph.loops) {
    const bool is_hotter = hottest == nullptr || loop.header->frequency > hottest->header->frequency;
    if (is_hotter && gains(loop)) hottest = &loop;
  }
  if (hottest != nullptr) peel(graph, *hottest);
  return hottest != nullptr;
}

}  // namespace

bool peel_loop(Graph& graph) { return peel_hottest(graph, gains_by_peeling); }

bool peel_for_vectors(Graph& graph) { return peel_hottest(graph, replaces_real_vector); }

}  // namespace ijen::ir
