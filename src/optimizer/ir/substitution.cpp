#include "optimizer/ir/substitution.h"

#include <algorithm>

namespace ijen::ir {

void Substitution::clear() {
  values_.clear();
  states_.clear();
}

Node* Substitution::of(Node* value) const {
  const auto found = values_.find(value);
  return found != values_.end() ? found->second : value;
}

FrameState* Substitution::of(FrameState* state) {
  if (state == nullptr) return nullptr;
  if (const auto found = states_.find(state); found != states_.end()) return found->second;

  FrameState* result = state;
  FrameState* caller = of(state->caller);
  auto is_substituted = [this](Node* value) { return of(value) != value; };
  if (caller != state->caller || std::ranges::any_of(state->values, is_substituted)) {
    result = graph_.new_state(*state);
    result->caller = caller;
    result->values = graph_.copy<Node*>(state->values);
    for (Node*& value : result->values) value = of(value);
  }
  states_[state] = result;
  return result;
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
