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

std::span<Node*> Substitution::of(std::span<Node*> snapshots) {
  if (snapshots.empty()) return snapshots;
  const std::span<Node*> copies = graph_.copy<Node*>(snapshots);
  for (Node*& snapshot : copies) apply(*(snapshot = graph_.clone(*snapshot)));
  return copies;
}

void Substitution::apply(Node& node) {
  node.for_each_operand([this](Node*& operand) { operand = of(operand); });
  node.state = of(node.state);
  node.snapshots = of(node.snapshots);
}

}  // namespace ijen::ir
