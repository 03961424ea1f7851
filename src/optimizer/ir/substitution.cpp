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
  FrameState copy = *state;
  copy.caller = of(state->caller);
  if (copy.caller == state->caller &&
      std::all_of(state->values.begin(), state->values.end(), [&](Node* value) { return of(value) == value; })) {
    return states_[state] = state;
  }
  copy.values = graph_.copy<Node*>(state->values);
  for (Node*& value : copy.values) value = of(value);
  return states_[state] = graph_.new_state(copy);
}

std::span<Node*> Substitution::of(std::span<Node*> virtual_states) {
  if (virtual_states.empty()) return virtual_states;
  const std::span<Node*> copies = graph_.copy<Node*>(virtual_states);
  for (Node*& virtual_state : copies) apply(*(virtual_state = graph_.clone(*virtual_state)));
  return copies;
}

void Substitution::apply(Node& node) {
  node.for_each_operand([this](Node*& operand) { operand = of(operand); });
  node.state = of(node.state);
  node.virtual_states = of(node.virtual_states);
}

}  // namespace ijen::ir
