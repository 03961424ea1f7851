// Removes the polls and the stack check that a safepoint can do without.
//
// An innermost loop that walks an array by its counter ends within the time of one pass over that array, as a copy of
// it would. Code without calls or loops ends at once, and its frame fits in the slack below the stack's limit.
#include <algorithm>

#include "compiler/passes/counted_loop.h"
#include "compiler/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostNodesWithoutPoll = 150, kMostNodesWithoutCheck = 400;

bool walks_an_array(const Loop& loop) {
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (!loop.is_innermost || !counted) return false;
  size_t size = 0;
  bool indexes = false;
  for (const Block* block : loop.blocks) {
    size += block->nodes.size();
    for (const Node* node : block->nodes) {
      if (node->is(Op::Call)) return false;
      if ((!node->is(Op::Load) && !node->is(Op::Store)) || node->addressing != Addressing::Element ||
          !block->dominates(&loop.latch()))
        continue;
      const Node* index = (*node)[1];
      indexes |= index == counted->counter ||
                 (index->is(Op::Add) && (*index)[0] == counted->counter && loop.is_invariant((*index)[1]));
    }
  }
  return indexes && size <= kMostNodesWithoutPoll;
}

}  // namespace

void remove_polls(Graph& graph) {
  for (const Loop& loop : graph.loops) {
    if (walks_an_array(loop)) std::erase_if(loop.header->nodes, [](const Node* node) { return node->is(Op::Poll); });
  }
  size_t size = 0;
  bool calls = false;
  for (Block* block : graph.blocks) {
    // No guard moves after this, so these states need no longer keep values alive.
    block->loop_entry_state = nullptr;
    block->loop_entry_snapshots = {};
    if (!block->is_loop_header())
      std::erase_if(block->nodes, [&](const Node* node) { return node->is(Op::Poll) && block->loop == nullptr; });
    size += block->nodes.size();
    calls |= std::any_of(block->nodes.begin(), block->nodes.end(), [](const Node* node) { return node->is(Op::Call); });
  }
  if (!calls && size <= kMostNodesWithoutCheck)
    std::erase_if(graph.blocks[0]->nodes, [](const Node* node) { return node->is(Op::EntryCheck); });
}

}  // namespace ijen::ir
