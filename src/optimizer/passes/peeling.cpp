// Copies a loop's first iteration in front of it, if that settles a test for all the others.
//
//   for (...) { if (x == null) break; A(); }     becomes     if (x != null) { A(); for (...) A(); }
//
// That serves the tests that hoisting has to leave: exits, guards that are known to fail at times, and all guards of a
// loop where a hoisted one has failed. It also serves a flag that only the first iteration finds set. The pass only
// copies the hottest such loop's iteration, which is sound since the copy leads to the loop as its latch does. Value
// numbering then removes the tests from the loop.
//
// `object-peeling` does the same for a loop that is given a real object, and replaces it in each iteration. From the
// second on, escape analysis can then keep that value in registers. `short-loops` peels all iterations of a loop that
// has a small constant number of them, which makes its indexes constants.
#include <algorithm>
#include <cmath>

#include "optimizer/escape/allocations.h"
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

bool escapes_in(const Loop& loop, const Node* object) {
  auto lets_escape = [&](const Node* user) {
    if (user->is(Op::Store)) return without_casts(user->inputs.back()) == object;
    return user->is(Op::Call) && std::ranges::count(user->inputs, object) != 0;
  };
  return std::ranges::any_of(loop.blocks,
                             [&](const Block* block) { return std::ranges::any_of(block->nodes, lets_escape); });
}

// `is_new` tells the allocations that are worth it.
bool replaces_real_object(const Loop& loop, bool (*is_new)(const Node&)) {
  constexpr size_t kMostNodes = 2000;
  auto is_made_here = [&](const Node* value) {
    auto is_new_input = [&](Node* input) { return is_new(*without_casts(input)); };
    return is_new(*value) || (value->is(Op::Phi) && std::ranges::any_of(value->inputs, is_new_input));
  };
  auto starts_real = [&](const Node* phi) {
    const Node* next = without_casts(phi->input(1));
    if (!is_made_here(next) || is_made_here(without_casts(phi->input(0)))) return false;
    return next->is(Op::BoxVector) || (!escapes_in(loop, phi) && !escapes_in(loop, next));
  };
  return std::ranges::any_of(loop.header->phis, starts_real) && has_poll(loop) && loop.node_count() <= kMostNodes;
}

bool replaces_real_vector(const Loop& loop) {
  return replaces_real_object(loop, [](const Node& node) { return node.is(Op::BoxVector); });
}

bool replaces_any_real_object(const Loop& loop) {
  return replaces_real_vector(loop) || (is_worth_copying(loop) && replaces_real_object(loop, may_become_virtual));
}

// How often the loop is entered or repeated at most, if that is known and the copies would be small. Otherwise 0.
int runs_of_short_loop(const Loop& loop) {
  constexpr int kMostRuns = 9;
  constexpr size_t kMostNodes = 400;
  constexpr double kLeastFrequency = 0.05;
  if (!loop.is_innermost || !has_poll(loop) || loop.header->frequency < kLeastFrequency) return 0;
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (!counted || counted->step == 0 || !counted->start()->is_constant() || !counted->limit->is_constant()) return 0;
  // It is only an estimate near the ends of the counter's range, where the loop then stays behind its copies.
  const double first = static_cast<double>(counted->start()->value) + counted->tested_offset;
  const double distance = (static_cast<double>(counted->limit->value) - first) * counted->direction();
  const double runs =
      1 + std::ceil(std::max(distance + (counted->is_inclusive ? 1 : 0), 0.0) / std::abs(counted->step));
  return runs <= kMostRuns && runs * static_cast<double>(loop.node_count()) <= kMostNodes ? static_cast<int>(runs) : 0;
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

bool peel_for_objects(Graph& graph) {
  return peel_hottest(graph, graph.is_thorough ? replaces_any_real_object : replaces_real_vector);
}

// Value numbering then finds that the last copy leaves, and removes the loop.
bool unroll_short_loops(Graph& graph) {
  constexpr size_t kMostLoops = 8;
  if (!graph.is_thorough) return false;
  std::vector<std::pair<const Block*, int>> short_loops;
  for (const Loop& loop : graph.loops) {
    const int runs = runs_of_short_loop(loop);
    if (runs != 0 && short_loops.size() < kMostLoops) short_loops.emplace_back(loop.header, runs);
  }
  for (const auto& [header, runs] : short_loops) {
    // The profile may be of other callers, with other limits.
    const double scale = runs * header->loop->preheader().frequency / header->frequency;
    for (Block* block : header->loop->blocks) block->frequency *= scale;
    for (int i = 0; i < runs; ++i) peel(graph, *header->loop);
  }
  return !short_loops.empty();
}

}  // namespace ijen::ir
