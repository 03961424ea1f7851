#include "optimizer/passes/preheader.h"

#include "optimizer/ir/simplify.h"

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

}  // namespace ijen::ir
