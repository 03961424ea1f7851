// Graph::analyze(): the order of the blocks, their dominators and their loops.
//
// It relies on each loop having one way in, which makes the graph *reducible*. The builder refuses any other.
#include <algorithm>

#include "optimizer/ir/graph.h"

namespace ijen::ir {
namespace {

// While the order is being found, a block's id says only whether the search has reached it.
constexpr uint32_t kUnreached = UINT32_MAX, kReached = 0;

void number_in_order(const std::vector<Block*>& blocks) {
  for (uint32_t i = 0; i < blocks.size(); ++i) blocks[i]->id = i;
}

// In this order each block comes after its predecessors, except that a loop's header comes before its latch.
std::vector<Block*> reverse_postorder(Block& entry, size_t most_blocks) {
  struct Visit {
    Block* block;
    bool is_leaving;  // Its successors have all been visited.
  };
  std::vector<Block*> order;
  std::vector<Visit> stack;
  order.reserve(most_blocks);
  stack.reserve(most_blocks);
  stack.push_back({&entry, false});
  while (!stack.empty()) {
    const auto [block, is_leaving] = stack.back();
    stack.pop_back();
    if (is_leaving) {
      order.push_back(block);
      continue;
    }
    if (block->id == kReached) continue;
    block->id = kReached;
    stack.push_back({block, true});
    const size_t first = stack.size();
    for (Block* successor : block->successors) stack.push_back({successor, false});
    // The likelier side of a branch is visited last, which puts it right after the branch.
    if (block->last().is(Op::Branch) && block->successors[0]->frequency < block->successors[1]->frequency)
      std::swap(stack[first], stack[first + 1]);
  }
  std::ranges::reverse(order);
  return order;
}

// A dominator comes earlier in the order, so the later of the two climbs until they meet.
Block* common_dominator(Block* a, Block* b) {
  while (a != b) {
    if (a->id > b->id) {
      a = a->dominator;
    } else {
      b = b->dominator;
    }
  }
  return a;
}

// In a reducible graph, one pass over the forward edges is enough.
void find_dominators(const std::vector<Block*>& blocks) {
  for (Block* block : blocks) {
    Block* dominator = nullptr;
    for (Block* predecessor : block->predecessors) {
      if (predecessor->id >= block->id) continue;
      dominator = dominator != nullptr ? common_dominator(dominator, predecessor) : predecessor;
    }
    block->dominator = dominator;
    block->dominator_depth = dominator != nullptr ? dominator->dominator_depth + 1 : 0;
  }
}

bool has_back_edge(const Block& block) {
  return block.predecessors.size() == 2 && block.predecessors[1]->id >= block.id;
}

// Walks backward from the latch to the header. A block that has a loop already is in an inner one.
void claim_blocks(Loop& loop) {
  loop.header->loop = &loop;
  std::vector<Block*> pending{&loop.latch()};
  while (!pending.empty()) {
    Block* block = pending.back();
    pending.pop_back();
    if (block->loop == nullptr) {
      block->loop = &loop;
      pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
      continue;
    }
    Loop* outermost = block->loop;
    while (outermost->parent != nullptr) outermost = outermost->parent;
    if (outermost == &loop) continue;
    outermost->parent = &loop;
    loop.is_innermost = false;
    pending.push_back(&outermost->preheader());
  }
}

void find_loops(const std::vector<Block*>& blocks, std::deque<Loop>& loops) {
  loops.clear();
  for (Block* block : blocks) block->loop = nullptr;
  // Going backward finds inner loops first.
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    if (!has_back_edge(**block)) continue;
    Loop& loop = loops.emplace_back();
    loop.header = *block;
    claim_blocks(loop);
  }
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    if (loop->parent != nullptr) loop->depth = loop->parent->depth + 1;
  }
  for (Block* block : blocks) {
    for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) loop->blocks.push_back(block);
  }
}

// Appends the blocks of a loop, or of the whole graph if `loop` is null, with each inner loop in one piece.
void append_in_pieces(const std::vector<Block*>& blocks, Loop* loop, std::vector<Block*>& order) {
  const ptrdiff_t first = std::ssize(order);
  for (Block* block : blocks) {
    if (block->loop == loop) {
      order.push_back(block);
    } else if (block->is_loop_header() && block->loop->parent == loop) {
      append_in_pieces(block->loop->blocks, block->loop, order);
    }
  }
  if (loop != nullptr) loop->blocks.assign(order.begin() + first, order.end());
}

bool leads_into_loop(const Block& block) {
  return block.successors.size() == 1 && block.successors[0]->is_loop_header();
}

}  // namespace

void Graph::analyze() {
  for (Block* block : blocks) block->id = kUnreached;
  const std::vector<Block*> reached = reverse_postorder(*blocks[0], blocks.size());
  for (Block* block : blocks) {
    if (block->id != kUnreached) continue;
    for (Block* successor : block->successors) successor->remove_predecessor(block);
  }
  number_in_order(reached);
  find_dominators(reached);
  find_loops(reached, loops);

  blocks.clear();
  append_in_pieces(reached, nullptr, blocks);
  number_in_order(blocks);
  for (Block* block : blocks) {
    if (!leads_into_loop(*block)) block->loop_entry_state = nullptr;
  }
}

}  // namespace ijen::ir
