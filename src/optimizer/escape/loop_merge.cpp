#include "optimizer/escape/loop_merge.h"

#include "optimizer/escape/allocations.h"
#include "optimizer/escape/merges.h"

namespace ijen::ir {

void LoopMerge::enter() {
  draft_.repeat_until_nothing_is_made([this] { attempt_to_enter(); });
  draft_.heap_of(*loop_.header) = at_header_;
}

void LoopMerge::attempt_to_enter() {
  const Block& header = *loop_.header;
  draft_.of(header) = {};
  at_header_ = {};
  references_ = count_references(draft_, header, 0);
  for (Node* carrier : draft_.candidates.live_carriers(header)) keep(draft_.value_of(carrier));
  for (Node* phi : header.phis) {
    if (draft_.candidates.is_carrier(*phi)) {
      draft_.replace(*phi, start_varying(draft_.value_of(phi->input(0)), Place::of_phi(*phi), phi->known));
    } else {
      draft_.of(header).phis.push_back(phi);
    }
  }
}

// For a value that is the same in all iterations.
void LoopMerge::keep(Node* value) {
  const FollowedObject* object = draft_.heap_of(loop_.preheader()).find(value);
  if (object == nullptr || at_header_.find(value) != nullptr) return;
  if (object->made == nullptr && !escaping_origins_.contains(object->origin->id)) return start_object(value, *object);
  at_header_.add({.name = value, .origin = object->origin, .made = draft_.real(loop_.preheader(), value)});
}

// Gives a phi, or the name of an object that stands for that of each iteration.
Node* LoopMerge::start_varying(Node* value, Place place, KnownType known) {
  const FollowedObject* object = draft_.heap_of(loop_.preheader()).find_virtual(value);
  const bool stays_virtual = object != nullptr && can_merge(*object, *object) && references_->is_unshared(value) &&
                             !places_of_real_objects_.contains(place);
  if (stays_virtual) {
    Node* name = new_name_like(draft_.graph, *object);
    start_object(name, *object);
    return name;
  }
  Node* first = draft_.real(loop_.preheader(), value);
  Node* phi = draft_.graph.make_phi_like(*first, std::array{first, first});
  phi->known = known;
  draft_.of(*loop_.header).phis.push_back(phi);
  return phi;
}

void LoopMerge::start_object(Node* name, const FollowedObject& on_entry) {
  FollowedObject& object = at_header_.add(on_entry.renamed(name));
  for (const FieldValue& field : on_entry.fields) {
    if (!varying_.contains(Place::of_field(on_entry, field.offset))) keep(field.value);
  }
  auto varying = varying_.lower_bound(Place::of_field(on_entry, 0));
  for (; varying != varying_.end() && varying->first.owner_id == on_entry.origin->id; ++varying) {
    FieldValue field = varying->second;
    field.value = start_varying(value_in(draft_.graph, on_entry, field), varying->first, {});
    object.set(field);
  }
}

bool LoopMerge::close() {
  is_stable_ = true;
  draft_.repeat_until_nothing_is_made([this] { attempt_to_close(); });
  varying_.merge(newly_varying_);
  return is_stable_;
}

void LoopMerge::attempt_to_close() {
  const Block& header = *loop_.header;
  closed_.clear();
  references_ = count_references(draft_, header, 1);
  for (Node* carrier : draft_.candidates.live_carriers(header)) close_kept(draft_.value_of(carrier));
  for (Node* phi : header.phis) {
    if (draft_.candidates.is_carrier(*phi))
      close_varying(draft_.value_of(phi), draft_.value_of(phi->input(1)), Place::of_phi(*phi));
  }
}

void LoopMerge::close_kept(Node* value) {
  const FollowedObject* object = at_header_.find_virtual(value);
  if (object == nullptr || closed_.contains(value)) return;
  closed_.insert(value);
  const FollowedObject* at_latch = draft_.heap_of(loop_.latch()).find_virtual(value);
  if (at_latch != nullptr && at_latch->trace == object->trace) return close_object(*object, *at_latch);
  escaping_origins_.insert(object->origin->id);
  is_stable_ = false;
}

void LoopMerge::close_varying(Node* at_header, Node* at_latch, Place place) {
  const FollowedObject* object = at_header_.find(at_header);
  if (object == nullptr) {
    at_header->inputs[1] = draft_.real(loop_.latch(), at_latch);
    return;
  }
  const FollowedObject* next = draft_.heap_of(loop_.latch()).find_virtual(at_latch);
  if (next != nullptr && can_merge(*object, *next) && references_->is_unshared(at_latch)) {
    draft_.group(*object, *next);
    return close_object(*object, *next);
  }
  places_of_real_objects_.insert(place);
  is_stable_ = false;
}

void LoopMerge::close_object(const FollowedObject& at_header, const FollowedObject& at_latch) {
  FollowedObject with_all_fields = at_header;
  for (const FieldValue& field : at_latch.fields) with_all_fields.set(field);
  for (const FieldValue& field : with_all_fields.fields) {
    const Place place = Place::of_field(at_header, field.offset);
    Node* before = value_in(draft_.graph, at_header, field);
    Node* after = value_in(draft_.graph, at_latch, field);
    if (varying_.contains(place)) {
      close_varying(before, after, place);
    } else if (before == after) {
      close_kept(before);
    } else {
      newly_varying_.emplace(place, field);
      is_stable_ = false;
    }
  }
}

}  // namespace ijen::ir
