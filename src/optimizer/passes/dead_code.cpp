// Removes phis that merge one value with itself, and then every node that nothing with an effect depends on.
#include <algorithm>

#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

void remove_trivial_phis(Graph& graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        Node* only = nullptr;
        bool is_trivial = phi->replacement == nullptr;
        for (size_t i = 0; is_trivial && i < phi->inputs.size(); ++i) {
          Node* input = resolved((*phi)[i]);
          is_trivial = input == phi || only == nullptr || input == only;
          if (input != phi) only = input;
        }
        if (is_trivial) phi->replacement = only;
        changed |= is_trivial;
      }
    }
  }
  graph.settle();
}

bool has_effect(const Node& node) {
  if (node.is(Op::NewArray))
    return node.inputs.size() != 1 || !node[0]->is(Op::Constant) || node[0]->value < 0 || node[0]->value > 1024;
  if (node.is(Op::Load)) return node.clobbers_memory() || node.state != nullptr;
  return node.effect() != Effect::Pure && node.effect() != Effect::Reads;
}

}  // namespace

void remove_dead_code(Graph& graph) {
  remove_trivial_phis(graph);
  std::vector<bool> is_live(graph.node_count());
  std::vector<Node*> pending;
  auto mark = [&](Node* node) {
    if (is_live[node->id]) return;
    is_live[node->id] = true;
    pending.push_back(node);
  };
  const uint32_t visit = graph.new_visit();
  auto mark_state = [&](FrameState* state) {
    for (; state != nullptr && std::exchange(state->visited, visit) != visit; state = state->caller) {
      for (Node* value : state->values) {
        if (value != nullptr) mark(value);
      }
    }
  };
  for (const Block* block : graph.blocks) {
    mark_state(block->loop_entry_state);
    if (block->loop_entry_state != nullptr)
      std::for_each(block->loop_entry_virtual_states.begin(), block->loop_entry_virtual_states.end(), mark);
    for (Node* node : block->nodes) {
      if (has_effect(*node)) mark(node);
    }
  }
  while (!pending.empty()) {
    Node* node = pending.back();
    pending.pop_back();
    node->for_each_operand(mark);
    for (Node* virtual_state : node->virtual_states) mark(virtual_state);
    mark_state(node->state);
  }
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, [&](const Node* node) { return !is_live[node->id]; });
    std::erase_if(block->nodes, [&](const Node* node) { return !is_live[node->id]; });
  }
}

}  // namespace ijen::ir
