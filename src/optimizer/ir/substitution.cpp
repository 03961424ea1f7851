#include "optimizer/ir/substitution.h"

#include <algorithm>

namespace ijen::ir {

FrameState* with_other_values(Graph& graph, FrameState* state, FunctionRef<Node*(Node*)> value_for,
                              StateCopies& copies) {
  if (state == nullptr) return nullptr;
  if (const auto found = copies.find(state); found != copies.end()) return found->second;

  FrameState* result = state;
  FrameState* caller = with_other_values(graph, state->caller, value_for, copies);
  auto changes = [&](Node* value) { return value != nullptr && value_for(value) != value; };
  if (caller != state->caller || std::ranges::any_of(state->values, changes)) {
    result = graph.new_state(*state);
    result->caller = caller;
    result->values = graph.copy<Node*>(state->values);
    for (Node*& value : result->values) {
      if (value != nullptr) value = value_for(value);
    }
  }
  copies[state] = result;
  return result;
}

void Substitution::clear() {
  values_.clear();
  states_.clear();
}

Node* Substitution::of(Node* value) const {
  const auto found = values_.find(value);
  return found != values_.end() ? found->second : value;
}

FrameState* Substitution::of(FrameState* state) {
  auto substituted = [this](Node* value) { return of(value); };
  return with_other_values(graph_, state, substituted, states_);
}

std::span<Node*> Substitution::of(std::span<Node*> virtual_states) {
  if (virtual_states.empty()) return virtual_states;
  const std::span<Node*> copies = graph_.copy<Node*>(virtual_states);
  for (Node*& virtual_state : copies) {
    virtual_state = graph_.clone(*virtual_state);
    apply(*virtual_state);
  }
  return copies;
}

void Substitution::apply(Node& node) {
  node.for_each_operand([this](Node*& operand) { operand = of(operand); });
  node.state = of(node.state);
  node.virtual_states = of(node.virtual_states);
}

void Substitution::apply(Block& block) {
  for (Node* node : block.nodes) apply(*node);
  apply_to_loop_entry(block);
}

void Substitution::apply_to_loop_entry(Block& block) {
  block.loop_entry_state = of(block.loop_entry_state);
  block.loop_entry_virtual_states = of(block.loop_entry_virtual_states);
}

}  // namespace ijen::ir
