#include "optimizer/backend/array_addresses.h"

#include <algorithm>
#include <vector>

namespace ijen::ir {
namespace {

// An address that is kept for longer takes a register from something that is used more.
constexpr size_t kMostNodesToShareAddress = 24;

bool scales_two_registers(const Node& node) {
  return node.addressing == Addressing::Element && size_in_bytes(node.memory_type) > 1 && !small_index_of(node);
}

bool scales_wide_reference(const Node& node) {
  if (!has_wide_references() || !(node.is_load_or_store() || node.is_atomic_update())) return false;
  if (node.addressing == Addressing::Raw) return !node[0]->is_constant();
  return node.addressing == Addressing::Field || node.addressing == Addressing::Element;
}

bool needs_address(const Node* node) { return scales_two_registers(*node) || scales_wide_reference(*node); }

void share_array_addresses_in(Graph& graph, Block& block) {
  struct Recent {
    Node* address;
    size_t last_use;
  };
  std::vector<Recent> recent;
  std::vector<Node*> nodes;
  for (Node* node : block.nodes) {
    if (node->may_collect()) recent.clear();
    if (needs_address(node)) {
      std::erase_if(recent, [&](const Recent& old) { return nodes.size() - old.last_use > kMostNodesToShareAddress; });
      auto found = std::ranges::find(recent, node->input(0), [](const Recent& one) { return one.address->input(0); });
      if (found == recent.end()) {
        Node* address = graph.make(Op::Address, Type::Long, {node->input(0)});
        address->block = &block;
        nodes.push_back(address);
        found = recent.insert(found, {address, 0});
      }
      found->last_use = nodes.size();
      node->inputs[0] = found->address;
      if (scales_two_registers(*node)) node->addressing = Addressing::Pointer;
    }
    nodes.push_back(node);
  }
  block.nodes = std::move(nodes);
}

}  // namespace

std::optional<int32_t> small_index_of(const Node& access) {
  constexpr int64_t kLargest = 1 << 20;
  const Node* index = access[1];
  if (!index->is_constant() || index->value < 0 || index->value > kLargest) return std::nullopt;
  return index->value;
}

void share_array_addresses(Graph& graph) {
  for (Block* block : graph.blocks) {
    if (std::ranges::any_of(block->nodes, needs_address)) share_array_addresses_in(graph, *block);
  }
}

}  // namespace ijen::ir
