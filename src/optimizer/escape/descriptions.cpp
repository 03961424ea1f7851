// Telling deoptimization what the virtual objects hold.
//
// A frame state that has a carrier of a virtual object needs no change, since the object's name replaces the carrier
// everywhere. It is copied only to name an object that has been made.
#include <algorithm>

#include "optimizer/escape/draft.h"

namespace ijen::ir {

Node* Draft::as_described(const Block& block, Node* value) {
  if (value == nullptr) return nullptr;
  const FollowedObject* object = heap_of(block).find(value_of(value));
  return object != nullptr && object->made != nullptr ? object->made : value;
}

// For an object that an earlier run of the analysis has removed.
Node* Draft::with_made_objects(const Block& block, Node* virtual_state) {
  auto is_made = [&](Node* value) { return as_described(block, value) != value; };
  if (std::ranges::none_of(virtual_state->inputs, is_made)) return virtual_state;
  Node* copy = graph.clone(*virtual_state);
  for (Node*& value : copy->inputs) value = as_described(block, value);
  return copy;
}

Node* Draft::description_of(const Block& block, FollowedObject& object) {
  if (object.description != nullptr) return object.description;
  std::vector<VirtualField> fields;
  std::vector<Node*> inputs{object.name};
  for (const FrameState* frame = object.trace; frame != nullptr; frame = frame->caller) {
    fields.push_back({TracedFrame::kOffset, BasicType::Int});
    inputs.push_back(graph.int_constant(TracedFrame{frame->method_number, frame->bci}.encoded()));
  }
  for (const FieldValue& field : object.fields) {
    fields.push_back({field.offset, field.type});
    inputs.push_back(as_described(block, field.value));
  }
  object.description = graph.make(Op::VirtualState, Type::Void, inputs);
  object.description->fields = graph.copy<VirtualField>(fields);
  return object.description;
}

ResumePoint Draft::describe(const Block& block, ResumePoint point) {
  VirtualHeap& heap = heap_of(block);
  if (!is_final || heap.is_empty() || point.state == nullptr) return point;
  auto described = [&](Node* value) { return as_described(block, value); };
  FrameState* state = with_other_values(graph, point.state, described, of(block).states);
  std::vector<Node*> descriptions;
  for (Node* earlier : point.virtual_states) descriptions.push_back(with_made_objects(block, earlier));

  auto add_description = [&](Node* value) {
    FollowedObject* object = heap.find_virtual(value_of(value));
    if (object == nullptr) return;
    Node* description = description_of(block, *object);
    if (std::ranges::find(descriptions, description) == descriptions.end()) descriptions.push_back(description);
  };
  for_each_value(state, add_description);
  // The list grows meanwhile, by the objects that are inside those in it.
  size_t next = 0;
  while (next < descriptions.size()) {
    std::ranges::for_each(descriptions[next]->inputs.subspan(1), add_description);
    ++next;
  }
  return {state, descriptions.empty() ? std::span<Node*>() : graph.copy<Node*>(descriptions)};
}

}  // namespace ijen::ir
