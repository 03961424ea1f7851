// Removes the polls and the stack check that a safepoint can do without.
//
// A loop goes without its poll only if all its iterations together are short. Where the graph does not show that, a
// guard before the loop checks their count, and if that ever fails the method is compiled again with the poll. A small
// method without calls needs no entry check: it ends as soon as its loops do, and its frame fits in the slack below the
// stack's limit.
#include <algorithm>

#include "optimizer/passes/loop_bounds.h"
#include "optimizer/passes/loop_work.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// A longer iteration would hardly gain.
constexpr int64_t kMostWorkToDropPoll = 150;
constexpr size_t kMostNodesWithoutEntryCheck = 400;
// Of the iterations that are allowed. A loop whose average is higher would soon fail its guard.
constexpr double kLargestUsualShare = 0.25;

// Other loops seldom gain as much as the guard costs.
bool indexes_by_counter(const Loop& loop, const CountedLoop& counted) {
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) {
      const bool has_index = node->is_element_access() || node->addressing == Addressing::Raw;
      if (has_index && trend_of(loop, counted, node->input(1)).value_or(Trend::Flat) != Trend::Flat) return true;
    }
  }
  return false;
}

void try_to_remove_poll(Graph& graph, const Loop& loop) {
  const std::optional<int64_t> work = work_per_iteration(loop);
  if (!work || *work > kMostWorkToDropPoll || !has_poll(loop)) return;
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (!counted || !indexes_by_counter(loop, *counted)) return;
  const int64_t most_iterations = kMostWorkBetweenPolls / *work;
  LoopBounds bounds(graph, loop, *counted);
  bounds.require_at_most(most_iterations);
  // A loop that has other exits, as a search does, may have a far limit that it never nears. Its guard then fails once.
  const double usual_iterations = loop.header->frequency / loop.preheader().frequency;
  if (bounds.needs_guards() && usual_iterations > kLargestUsualShare * most_iterations) return;
  if (bounds.commit(DeoptReason::LongLoop)) remove_poll(loop);
}

bool needs_entry_check(const Graph& graph) {
  size_t size = 0;
  for (const Block* block : graph.blocks) {
    if (block->has(Op::Call)) return true;
    size += block->nodes.size();
  }
  return size > kMostNodesWithoutEntryCheck;
}

}  // namespace

void remove_polls(Graph& graph) {
  for (const Loop& loop : graph.loops) try_to_remove_poll(graph, loop);
  for (Block* block : graph.blocks) {
    if (block->loop == nullptr) block->remove_all(Op::Poll);  // Its loop has turned out never to repeat.
    // No later pass puts a guard before a loop, so these states need not keep values alive.
    block->loop_entry_state = nullptr;
    block->loop_entry_virtual_states = {};
  }
  if (!needs_entry_check(graph)) graph.blocks[0]->remove_all(Op::EntryCheck);
}

}  // namespace ijen::ir
