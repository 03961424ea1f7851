// Leaving places to which escape analysis can move an allocation.
//
// An allocation needs a frame state, and a Checkpoint holds one. States cost time in every pass, so there is a
// checkpoint only where a new object is at hand which has not escaped yet, and which is made more often than control
// comes there.
#include "optimizer/builder/method_builder.h"
#include "optimizer/escape/allocations.h"
#include "optimizer/escape/candidates.h"

namespace ijen::ir {

float MethodBuilder::new_object_frequency(const Node* value) const {
  const std::vector<float>& all = compilation_.new_objects;
  return value != nullptr && value->id < all.size() ? all[value->id] : 0;
}

float MethodBuilder::hottest_new_object(std::span<Node* const> values) const {
  float hottest = 0;
  for (const Node* value : values) hottest = std::max(hottest, new_object_frequency(value));
  return hottest;
}

// For each node that is added. It is only an estimate.
void MethodBuilder::follow_new_objects(const Node& node) {
  std::vector<float>& all = compilation_.new_objects;
  auto note = [&](const Node& value, double frequency) {
    if (value.id >= all.size()) all.resize(2 * size_t{value.id} + 1);
    all[value.id] = static_cast<float>(frequency);
  };
  if (may_become_virtual(node)) return note(node, node.block->frequency);
  if (all.empty()) return;
  const float of_inputs = hottest_new_object(node.inputs);
  if (of_inputs == 0) return;
  if (may_carry(node)) return note(node, of_inputs);
  const bool stores_in_new_object = node.is(Op::Store) && new_object_frequency(node[0]) != 0;
  if (stores_in_new_object) return note(*node[0], of_inputs);
  const bool lets_escape = node.is(Op::Store) || (node.is(Op::Call) && !node.fills_trace);
  for (const Node* input : node.inputs) {
    const float frequency = new_object_frequency(input);
    if (lets_escape && frequency != 0 && node.block->frequency > kMostEscapes * frequency) note(*input, 0);
  }
}

bool MethodBuilder::may_want_checkpoint() const {
  if (!path_ || compilation_.new_objects.empty()) return false;
  const float hottest =
      std::max({hottest_new_in_callers_, hottest_new_object(path_.slots), hottest_new_object(popped_)});
  if (path_.block->frequency > kMostEscapes * hottest) return false;
  // An earlier one will do if nothing has been written since.
  const std::vector<Node*>& nodes = path_.block->nodes;
  const auto last = std::find_if(nodes.rbegin(), nodes.rend(), [](const Node* node) {
    return node->is(Op::Checkpoint) || node->effect() == Effect::Writes;
  });
  return last == nodes.rend() || !(*last)->is(Op::Checkpoint);
}

void MethodBuilder::add_checkpoint() {
  if (may_want_checkpoint()) append(graph_.make(Op::Checkpoint, Type::Void))->state = state_before();
}

// If the block has written nothing, the state before its branch will usually do.
void MethodBuilder::add_checkpoint_before(Bci next) {
  auto writes = [](const Node* node) { return node->effect() == Effect::Writes; };
  if (!may_want_checkpoint() || std::ranges::none_of(path_.block->nodes, writes)) return;
  append(graph_.make(Op::Checkpoint, Type::Void))->state = make_state(next, path_.slots);
}

}  // namespace ijen::ir
