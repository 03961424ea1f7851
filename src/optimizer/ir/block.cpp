#include "optimizer/ir/block.h"

#include <algorithm>

namespace ijen::ir {

bool Loop::is_left_from(const Block& block) const {
  return std::ranges::any_of(block.successors, [this](const Block* successor) { return !contains(successor); });
}

size_t Loop::node_count() const {
  size_t count = 0;
  for (const Block* block : blocks) count += block->nodes.size();
  return count;
}

bool Block::has(Op op) const {
  return std::ranges::any_of(nodes, [op](const Node* node) { return node->is(op); });
}

size_t Block::index_of_predecessor(const Block* predecessor) const {
  return std::ranges::find(predecessors, predecessor) - predecessors.begin();
}

void Block::append(Node* node) {
  node->block = this;
  std::vector<Node*>& list = node->is(Op::Phi) ? phis : nodes;
  list.push_back(node);
}

void Block::insert_before_last(Node* node) {
  node->block = this;
  nodes.insert(nodes.end() - 1, node);
}

void Block::remove_all(Op op) {
  std::erase_if(nodes, [op](const Node* node) { return node->is(op); });
}

void Block::remove_predecessor(const Block* predecessor) {
  const auto index = static_cast<ptrdiff_t>(index_of_predecessor(predecessor));
  predecessors.erase(predecessors.begin() + index);
  for (Node* phi : phis) {
    std::copy(phi->inputs.begin() + index + 1, phi->inputs.end(), phi->inputs.begin() + index);
    phi->inputs = phi->inputs.first(predecessors.size());
  }
}

void add_edge(Block& from, Block& to) {
  from.successors.push_back(&to);
  to.predecessors.push_back(&from);
}

bool comes_before(const Node& first, const Node& second) {
  if (first.block != second.block) return first.block->dominates(second.block);
  const std::vector<Node*>& nodes = first.block->nodes;
  return std::ranges::find(nodes, &first) < std::ranges::find(nodes, &second);
}

}  // namespace ijen::ir
