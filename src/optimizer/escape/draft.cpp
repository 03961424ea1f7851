#include "optimizer/escape/draft.h"

#include <algorithm>
#include <set>

#include "optimizer/escape/allocations.h"

namespace ijen::ir {
namespace {

bool has_ended(const std::vector<Node*>& nodes) { return !nodes.empty() && nodes.back()->effect() == Effect::Ends; }

// The object and all virtual ones that it leads to. Each comes after those that it refers to, except in a cycle.
void list_reachable(VirtualHeap& heap, FollowedObject& object, std::set<const Node*>& seen,
                    std::vector<FollowedObject*>& list) {
  seen.insert(object.name);
  for (const FieldValue& field : object.fields) {
    FollowedObject* inner = heap.find_virtual(field.value);
    if (inner != nullptr && !seen.contains(inner->name)) list_reachable(heap, *inner, seen, list);
  }
  list.push_back(&object);
}

}  // namespace

void Draft::append(const Block& block, Node* node) {
  std::vector<Node*>& nodes = of(block).nodes;
  nodes.insert(has_ended(nodes) ? nodes.end() - 1 : nodes.end(), node);
}

Node* Draft::real(const Block& block, Node* value) {
  FollowedObject* object = heap_of(block).find(value);
  if (object == nullptr) return value;
  if (object->made == nullptr) materialize(block, *object);
  return object->made;
}

// Each object is filled right after its allocation if it can be, since such stores need no barriers.
void Draft::materialize(const Block& block, FollowedObject& object) {
  BlockDraft& draft = of(block);
  VirtualHeap& heap = draft.heap;
  const bool has_place = heap.resume.state != nullptr && (!has_ended(draft.nodes) || block.last().is(Op::Goto));
  std::set<const Node*> seen;
  std::vector<FollowedObject*> objects;
  list_reachable(heap, object, seen, objects);

  std::vector<std::pair<Node*, FieldValue>> stores_in_cycles;
  for (FollowedObject* one : objects) {
    // A copy would lack the lock or the stack trace.
    const bool is_stuck = !has_place || one->lock_count != 0 || one->trace != nullptr;
    (is_stuck ? draft.stuck_origins : draft.made_origins).push_back(one->origin);
    one->made = make_allocation(graph, *one);
    one->made->state = heap.resume.state;
    one->made->virtual_states = heap.resume.virtual_states;
    append(block, one->made);
    for (const FieldValue& field : one->fields) {
      if (is_set_by_allocation(*one, field)) continue;
      if (heap.find_virtual(field.value) != nullptr) {
        stores_in_cycles.emplace_back(one->made, field);
      } else {
        append(block, make_store(graph, one->made, field, real(block, field.value)));
      }
    }
  }
  for (const auto& [made, field] : stores_in_cycles)
    append(block, make_store(graph, made, field, real(block, field.value)));
  append(block, graph.make(Op::Publish, Type::Void, {object.made}));  // Its constructor may have published it.

  heap.forget_descriptions();
  draft.states.clear();
  ++materialization_count_;
}

void Draft::repeat_until_nothing_is_made(FunctionRef<void()> attempt) {
  size_t made_before = 0;
  do {
    made_before = materialization_count_;
    attempt();
  } while (materialization_count_ != made_before);
}

const Node* Draft::group_of(const Node* origin) const {
  for (auto next = grouped_with_.find(origin); next != grouped_with_.end(); next = grouped_with_.find(origin))
    origin = next->second;
  return origin;
}

void Draft::group(const FollowedObject& a, const FollowedObject& b) {
  const Node* first = group_of(a.origin);
  const Node* second = group_of(b.origin);
  if (first != second) grouped_with_[second] = first;
}

std::vector<const Node*> Draft::find_mistakes() {
  struct Balance {
    double removed = 0;
    double added = 0;
    bool is_stuck = false;
  };
  std::unordered_map<const Node*, Balance> balances;
  for (const Node* allocation : candidates.allocations())
    balances[group_of(allocation)].removed += allocation->block->frequency;
  for (const Block* block : graph.blocks) {
    for (const Node* origin : of(*block).made_origins) balances[group_of(origin)].added += block->frequency;
    for (const Node* origin : of(*block).stuck_origins) balances[group_of(origin)].is_stuck = true;
  }
  std::vector<const Node*> mistakes;
  for (const Node* allocation : candidates.allocations()) {
    const Balance& balance = balances[group_of(allocation)];
    if (balance.is_stuck || balance.added > kMostEscapes * balance.removed) mistakes.push_back(allocation);
  }
  return mistakes;
}

void Draft::apply() {
  for (Block* block : graph.blocks) {
    const BlockDraft& draft = of(*block);
    block->for_each_node([this](Node* node) { node->replacement = replacements_[node->id]; });
    for (const Rewrite& rewrite : draft.rewrites) {
      rewrite.node->inputs = rewrite.inputs;
      rewrite.node->state = rewrite.resume.state;
      rewrite.node->virtual_states = rewrite.resume.virtual_states;
    }
    block->phis.clear();
    block->nodes.clear();
    for (Node* phi : draft.phis) block->append(phi);
    for (Node* node : draft.nodes) block->append(node);
    block->loop_entry_state = draft.loop_entry.state;
    block->loop_entry_virtual_states = draft.loop_entry.virtual_states;
  }
  graph.settle();
}

}  // namespace ijen::ir
