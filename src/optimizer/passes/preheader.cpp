#include "optimizer/passes/preheader.h"

#include "optimizer/ir/simplify.h"
#include "optimizer/ir/substitution.h"

namespace ijen::ir {

Node* add_before(Graph& graph, const Loop& loop, Node* node) {
  Node* simpler = simplify(graph, node, [&](Node* other) { return add_before(graph, loop, other); });
  if (simpler == node) loop.preheader().insert_before_last(node);
  return simpler;
}

bool may_guard_before(const Loop& loop, DeoptReason reason) {
  const FrameState* state = loop.preheader().loop_entry_state;
  return state != nullptr && !state->failed.has(reason);
}

void guard_before(const Loop& loop, Node* guard, DeoptReason reason) {
  Block& preheader = loop.preheader();
  guard->reason = reason;
  guard->state = preheader.loop_entry_state;
  guard->virtual_states = preheader.loop_entry_virtual_states;
  preheader.insert_before_last(guard);
}

Node* poll_with(Graph& graph, const Loop& loop, std::span<Node* const> values) {
  Substitution current(graph);
  for (size_t i = 0; i < loop.header->phis.size(); ++i) current.set(loop.header->phis[i], values[i]);
  Node* poll = graph.clone(*loop.header->nodes[0]);
  current.apply(*poll);
  return poll;
}

void enter_loop_with(Graph& graph, const Loop& loop, std::span<Node* const> values) {
  for (size_t i = 0; i < values.size(); ++i) loop.header->phis[i]->inputs[0] = values[i];
  const Node& poll = *poll_with(graph, loop, values);
  loop.preheader().loop_entry_state = poll.state;
  loop.preheader().loop_entry_virtual_states = poll.virtual_states;
}

}  // namespace ijen::ir
