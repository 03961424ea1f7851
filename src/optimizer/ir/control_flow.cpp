// Order, dominators and loops. The graph is reducible, since the builder refuses any other.
#include <algorithm>

#include "optimizer/ir/graph.h"

namespace ijen::ir {
namespace {

constexpr uint32_t kUnreached = UINT32_MAX;

void number(std::vector<Block*>& blocks) {
  for (uint32_t i = 0; i < blocks.size(); ++i) blocks[i]->id = i;
}

// A block's likeliest successor is visited last, which puts it right after the block.
std::vector<Block*> reverse_postorder(Block& entry) {
  struct Visit {
    Block* block;
    bool finished;
  };
  std::vector<Block*> order;
  std::vector<Visit> stack{{&entry, false}};
  while (!stack.empty()) {
    const Visit visit = stack.back();
    stack.pop_back();
    if (visit.finished) order.push_back(visit.block);
    if (visit.finished || visit.block->id != kUnreached) continue;
    visit.block->id = 0;
    stack.push_back({visit.block, true});
    const size_t first = stack.size();
    for (Block* successor : visit.block->successors) stack.push_back({successor, false});
    if (visit.block->last().is(Op::Branch) && stack[first].block->frequency < stack[first + 1].block->frequency) {
      std::swap(stack[first], stack[first + 1]);
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

// In a reducible graph one pass over the forward edges is enough.
void find_dominators(const std::vector<Block*>& blocks) {
  for (Block* block : blocks) {
    Block* common = nullptr;
    for (Block* other : block->predecessors) {
      if (other->id >= block->id) continue;
      if (common == nullptr) common = other;
      while (common != other)
        (common->id > other->id ? common : other) = (common->id > other->id ? common : other)->dominator;
    }
    block->dominator = common;
    block->dominator_depth = common != nullptr ? common->dominator_depth + 1 : 0;
    block->loop = nullptr;
  }
}

void find_loops(const std::vector<Block*>& blocks, std::deque<Loop>& loops) {
  std::vector<Block*> pending;
  for (size_t i = blocks.size(); i-- > 0;) {
    Block* header = blocks[i];
    if (header->predecessors.size() != 2 || header->predecessors[1]->id < header->id) continue;
    Loop& loop = loops.emplace_back();
    loop.header = header;
    header->loop = &loop;
    for (pending = {header->predecessors[1]}; !pending.empty();) {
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
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    if (loop->parent != nullptr) loop->depth = loop->parent->depth + 1;
  }
  for (Block* block : blocks) {
    for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) loop->blocks.push_back(block);
  }
}

// Appends `blocks`, those of `loop`, with each inner loop in one piece.
void place(const std::vector<Block*>& blocks, Loop* loop, std::vector<Block*>& order) {
  const auto first = static_cast<ptrdiff_t>(order.size());
  for (Block* block : blocks) {
    if (block->loop == loop) {
      order.push_back(block);
    } else if (block->is_loop_header() && block->loop->parent == loop) {
      place(block->loop->blocks, block->loop, order);
    }
  }
  if (loop != nullptr) loop->blocks.assign(order.begin() + first, order.end());
}

}  // namespace

void Graph::analyze() {
  for (Block* block : blocks) block->id = kUnreached;
  std::vector<Block*> reached = reverse_postorder(*blocks[0]);
  for (Block* block : blocks) {
    if (block->id != kUnreached) continue;
    for (Block* successor : block->successors) successor->remove_predecessor(block);
  }
  number(reached);
  find_dominators(reached);
  loops.clear();
  find_loops(reached, loops);
  blocks.clear();
  place(reached, nullptr, blocks);
  number(blocks);
  for (Block* block : blocks) {
    if (block->successors.size() != 1 || !block->successors[0]->is_loop_header()) block->loop_entry_state = nullptr;
  }
}

}  // namespace ijen::ir
