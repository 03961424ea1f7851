#include "optimizer/escape/merges.h"

#include <algorithm>

#include "optimizer/escape/allocations.h"

namespace ijen::ir {
namespace {

// Each list in it has one item for each predecessor.
class Merge {
 public:
  Merge(Draft& draft, const Block& block) : draft_(draft), block_(block), result_(draft.of(block)) {}

  // If this has had to make an object in a predecessor, what it has concluded before that may be wrong.
  void attempt() {
    result_ = {};
    for (size_t i = 0; i < block_.predecessors.size(); ++i) references_.push_back(count_references(draft_, block_, i));
    for (Node* carrier : draft_.candidates.live_carriers(block_)) keep(draft_.value_of(carrier));
    for (Node* phi : block_.phis) merge_phi(*phi);
    auto resumes_alike = [this](const Block* from) { return draft_.heap_of(*from).resume_node == heap(0).resume_node; };
    if (std::ranges::all_of(block_.predecessors, resumes_alike))
      result_.heap.set_resume(heap(0).resume_node, heap(0).resume);
  }

 private:
  using Values = std::vector<Node*>;
  using Objects = std::vector<const FollowedObject*>;

  VirtualHeap& heap(size_t predecessor) { return draft_.heap_of(*block_.predecessors[predecessor]); }

  void merge_phi(Node& phi) {
    if (!draft_.candidates.is_carrier(phi)) return result_.phis.push_back(&phi);
    Values values;
    for (Node* input : phi.inputs) values.push_back(draft_.value_of(input));
    draft_.replace(phi, merge_values(values, phi.known));
  }

  // Nothing unless all are virtual.
  Objects virtual_objects(const Values& values) {
    Objects objects;
    for (size_t i = 0; i < values.size(); ++i) {
      objects.push_back(heap(i).find_virtual(values[i]));
      if (objects.back() == nullptr) return {};
    }
    return objects;
  }

  // For a value that is the same on all paths, and lives on.
  void keep(Node* value) {
    const FollowedObject* first = heap(0).find(value);
    if (first == nullptr || result_.heap.find(value) != nullptr) return;
    const Values values(block_.predecessors.size(), value);
    const Objects objects = virtual_objects(values);
    auto has_same_trace = [&](const FollowedObject* object) { return object->trace == first->trace; };
    if (!objects.empty() && std::ranges::all_of(objects, has_same_trace)) return merge_fields(value, objects);
    result_.heap.add({.name = value, .origin = first->origin, .made = merge_real(values, value->known)});
  }

  Node* merge_values(const Values& values, KnownType known) {
    if (std::ranges::count(values, values[0]) == std::ssize(values)) {
      keep(values[0]);
      return values[0];
    }
    const Objects objects = virtual_objects(values);
    if (objects.empty() || !can_become_one(objects)) return merge_real(values, known);
    for (const FollowedObject* object : objects) draft_.group(*objects[0], *object);
    Node* name = new_name_like(draft_.graph, *objects[0]);
    merge_fields(name, objects);
    return name;
  }

  bool can_become_one(const Objects& objects) const {
    for (size_t i = 0; i < objects.size(); ++i) {
      if (!can_merge(*objects[0], *objects[i]) || !references_[i].is_unshared(objects[i]->name)) return false;
    }
    return true;
  }

  Node* merge_real(Values values, KnownType known) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = draft_.real(*block_.predecessors[i], values[i]);
    if (std::ranges::count(values, values[0]) == std::ssize(values)) return values[0];
    Node* phi = draft_.graph.make_phi_like(*values[0], values);
    phi->known = known;
    if (std::ranges::all_of(values, [](const Node* value) { return value->known.non_null; }))
      phi->known.non_null = true;
    result_.phis.push_back(phi);
    return phi;
  }

  void merge_fields(Node* name, const Objects& objects) {
    // It is added first, since a field may lead back to it.
    FollowedObject& merged = result_.heap.add(
        {.name = name, .origin = objects[0]->origin, .trace = objects[0]->trace, .lock_count = objects[0]->lock_count});
    for (const FollowedObject* object : objects) {
      for (FieldValue field : object->fields) {
        if (merged.field_at(field.offset) != nullptr) continue;
        Values values;
        for (const FollowedObject* one : objects) values.push_back(value_in(draft_.graph, *one, field));
        field.value = merge_values(values, {});
        merged.set(field);
      }
    }
  }

  Draft& draft_;
  const Block& block_;
  Draft::BlockDraft& result_;
  std::vector<ReferenceCounts> references_;
};

}  // namespace

Node* value_in(Graph& graph, const FollowedObject& object, const FieldValue& field) {
  const FieldValue* own = object.field_at(field.offset);
  return own != nullptr ? own->value : graph.constant(type_of(field.type), 0);
}

ReferenceCounts count_references(Draft& draft, const Block& block, size_t predecessor) {
  ReferenceCounts counts(draft.heap_of(*block.predecessors[predecessor]));
  for (Node* carrier : draft.candidates.live_carriers(block)) counts.add(draft.value_of(carrier));
  for (const Node* phi : block.phis) counts.add(draft.value_of(phi->input(predecessor)));
  return counts;
}

void merge_predecessors(Draft& draft, const Block& block) {
  draft.repeat_until_nothing_is_made([&] { Merge(draft, block).attempt(); });
}

}  // namespace ijen::ir
