// Removes phis that merge one value with itself, and then every node that nothing with an effect depends on.
//
// It marks what is live and drops the rest, so values that only use each other in a loop go too. Sound because a frame
// state counts as a use, so deoptimization still finds all that the interpreter needs.
#include <algorithm>

#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// The phi's one input apart from itself, or null if it has several.
Node* only_input_of(const Node& phi) {
  Node* only = nullptr;
  for (Node* input : phi.inputs) {
    Node* value = resolved(input);
    if (value == &phi || value == only) continue;
    if (only != nullptr) return nullptr;
    only = value;
  }
  return only;
}

// Removing one may make another trivial, so it goes on until it finds none.
void remove_trivial_phis(Graph& graph) {
  bool has_found_one = true;
  while (has_found_one) {
    has_found_one = false;
    for (const Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        if (phi->replacement != nullptr) continue;
        phi->replacement = only_input_of(*phi);
        if (phi->replacement != nullptr) has_found_one = true;
      }
    }
  }
  graph.settle();
}

bool has_effect(const Node& node) {
  // Making an array throws if its length is negative, or too much for the heap.
  constexpr int64_t kLongestHarmlessArray = 1024;
  if (node.is(Op::NewArray)) return !node.makes_array_of_at_most(kLongestHarmlessArray);
  // A load may order other accesses, or stand for a check.
  if (node.is(Op::Load)) return node.order != MemoryOrder::Plain || node.state != nullptr;
  return node.effect() != Effect::Pure && node.effect() != Effect::Reads;
}

// By id.
std::vector<bool> find_live_nodes(Graph& graph) {
  std::vector<bool> is_live(graph.node_count());
  std::vector<Node*> pending;
  pending.reserve(graph.node_count());
  auto mark = [&](Node* node) {
    if (is_live[node->id]) return;
    is_live[node->id] = true;
    pending.push_back(node);
  };
  const uint32_t visit = graph.new_visit();
  auto mark_state = [&](FrameState* state, std::span<Node*> virtual_states) {
    for_each_unvisited_value(state, visit, mark);
    std::ranges::for_each(virtual_states, mark);
  };

  for (const Block* block : graph.blocks) {
    if (block->loop_entry_state != nullptr) mark_state(block->loop_entry_state, block->loop_entry_virtual_states);
    for (Node* node : block->nodes) {
      if (has_effect(*node)) mark(node);
    }
  }
  while (!pending.empty()) {
    Node* node = pending.back();
    pending.pop_back();
    node->for_each_operand(mark);
    mark_state(node->state, node->virtual_states);
  }
  return is_live;
}

}  // namespace

void remove_dead_code(Graph& graph) {
  remove_trivial_phis(graph);
  const std::vector<bool> is_live = find_live_nodes(graph);
  auto is_dead = [&](const Node* node) { return !is_live[node->id]; };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

}  // namespace ijen::ir
