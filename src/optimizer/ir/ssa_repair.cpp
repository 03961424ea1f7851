#include "optimizer/ir/ssa_repair.h"

#include <algorithm>
#include <map>

namespace ijen::ir {
namespace {

class SsaRepair {
 public:
  SsaRepair(Graph& graph, const Cloner& cloner, std::span<Block* const> joins)
      : graph_(graph), cloner_(cloner), joins_(joins) {}

  void repair_uses_in(Block& block) {
    Substitution repairs(graph_);
    bool needs_repair = false;
    auto find_repair = [&](Node* value) {
      if (!cloner_.has(value->block)) return;
      repairs.set(value, value_in(&block, value));
      needs_repair = true;
    };
    for (Node* node : block.nodes) {
      node->for_each_operand(find_repair);
      node->for_each_state_value(find_repair);
    }
    block.for_each_loop_entry_value(find_repair);
    if (needs_repair) repairs.apply(block);
    block.for_each_outgoing_value([&](Node*& value) {
      if (cloner_.has(value->block)) value = value_in(&block, value);
    });
  }

  // Finds the inputs of the new phis, which may take further phis.
  void finish() {
    while (!unfinished_.empty()) {
      const auto [phi, value] = unfinished_.back();
      unfinished_.pop_back();
      Block& block = *phi->block;
      block.append(phi);
      if (is_join(&block)) {
        phi->inputs[1] = cloner_.copy_of(value);
        continue;
      }
      for (size_t i = 0; i < phi->inputs.size(); ++i) phi->inputs[i] = value_in(block.predecessors[i], value);
    }
  }

 private:
  bool is_join(const Block* block) const { return std::ranges::find(joins_, block) != joins_.end(); }

  // The block whose value this one has too. It is the block itself if that needs a phi.
  Block* source_of(Block* block) const {
    while (!is_join(block) && !cloner_.has(block)) {
      if (block->predecessors.size() == 1) {
        block = block->predecessors[0];
      } else if (!cloner_.has(block->dominator)) {
        block = block->dominator;  // No way from there to here leads through the region.
      } else {
        break;
      }
    }
    return block;
  }

  // What stands for a value of the region throughout a block after it.
  Node* value_in(Block* user, Node* value) {
    Block* block = source_of(user);
    if (cloner_.has(block)) return value;  // The copy's exit has been dropped.
    Node*& phi = phis_[{block, value}];
    if (phi == nullptr) {
      phi = graph_.make_phi_like(*value, std::vector<Node*>(block->predecessors.size(), value));
      phi->known = value->known;
      phi->block = block;
      unfinished_.emplace_back(phi, value);
    }
    return phi;
  }

  Graph& graph_;
  const Cloner& cloner_;
  std::span<Block* const> joins_;
  std::map<std::pair<const Block*, const Node*>, Node*> phis_;  // By their block and the region's value.
  std::vector<std::pair<Node*, Node*>> unfinished_;  // Each phi with that value. Its block does not list it yet.
};

}  // namespace

void repair_ssa(Graph& graph, const Cloner& cloner, const Block& first, std::span<Block* const> joins) {
  SsaRepair repair(graph, cloner, joins);
  // A new block has no dominator, so this finds only those that were after the region.
  for (Block* block : graph.blocks) {
    if (!cloner.has(block) && first.dominates(block)) repair.repair_uses_in(*block);
  }
  for (Block* join : joins) repair.repair_uses_in(*join);
  repair.finish();
}

}  // namespace ijen::ir
