// Keeps a monitor that would be released and at once taken again.
//
//   buffer.append(a);  buffer.append(b);     takes the buffer's monitor once.
//
// Sound because other threads might just as well have failed to get it in between. Nothing there has a frame state, so
// the interpreter never learns of it. An unlock also needs no check if it is known to release the newest lock.
#include <algorithm>

#include "optimizer/ir/proofs.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// The objects that the code has locked, with the newest last. The oldest may be missing.
using LockedObjects = std::vector<const Node*>;

bool has_locking(const Block* block) { return block->has(Op::Lock) || block->has(Op::Unlock); }

LockedObjects locked_on_entry(const Block& block, const std::vector<LockedObjects>& after_blocks) {
  if (block.predecessors.empty()) return {};
  const LockedObjects& first = after_blocks[block.predecessors[0]->id];
  if (first.empty()) return {};
  if (block.is_loop_header()) return std::ranges::any_of(block.loop->blocks, has_locking) ? LockedObjects() : first;
  auto agrees = [&](const Block* from) { return after_blocks[from->id] == first; };
  return std::ranges::all_of(block.predecessors, agrees) ? first : LockedObjects();
}

void coarsen_in(Block& block, LockedObjects& locked) {
  Node* open_unlock = nullptr;  // If nothing with a state has come since.
  const Node* released = nullptr;
  for (Node* node : block.nodes) {
    if (node->is(Op::Unlock)) {
      released = locked.empty() ? nullptr : locked.back();
      if (!locked.empty()) locked.pop_back();
      const bool is_newest = released != nullptr && (node->inputs.empty() || without_casts(node->input(0)) == released);
      if (is_newest) {
        node->state = nullptr;
        node->virtual_states = {};
      }
      open_unlock = is_newest ? node : nullptr;
      continue;
    }
    if (node->is(Op::Lock)) {
      locked.push_back(without_casts(node->input(0)));
      if (open_unlock != nullptr && locked.back() == released) {
        open_unlock->block = nullptr;
        node->block = nullptr;
      }
    }
    if (node->state != nullptr) open_unlock = nullptr;
  }
  std::erase_if(block.nodes, [](const Node* node) { return node->block == nullptr; });
}

}  // namespace

void coarsen_locks(Graph& graph) {
  std::vector<LockedObjects> after_blocks(graph.blocks.size());
  for (Block* block : graph.blocks) {
    LockedObjects locked = locked_on_entry(*block, after_blocks);
    coarsen_in(*block, locked);
    after_blocks[block->id] = std::move(locked);
  }
}

}  // namespace ijen::ir
