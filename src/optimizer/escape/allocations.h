// All that escape analysis knows of each kind of allocation: an instance, a short array, a box or a vector.
#pragma once

#include <optional>

#include "optimizer/escape/virtual_heap.h"
#include "optimizer/ir/graph.h"

namespace ijen::ir {

bool may_become_virtual(const Node& node);

// The object as the allocation leaves it. `number` is the value of a box's first input.
FollowedObject virtual_object_of(Graph& graph, const Node& allocation, Node* number);

// A name for another object of the same class and length.
Node* new_name_like(Graph& graph, const FollowedObject& object);

// Whether one object can stand for either of two, with a phi for each field.
bool can_merge(const FollowedObject& a, const FollowedObject& b);

// A box may turn out to be the one in its class's cache, so nothing is known of its identity.
bool has_own_identity(const FollowedObject& object);
// The Vector API leaves the identity of its objects open, so two references to one may come to name two.
bool may_be_duplicated(const FollowedObject& object);
// What an UnboxVector of the object gives. Null if only the real object can tell.
Node* vector_within(const FollowedObject& object, const Node& unboxing);

// Where a load or a store falls within the object. Nothing if that is not known, or is no field or element.
std::optional<int32_t> offset_within(const FollowedObject& object, const Node& access);

// The node that allocates it, without a state.
Node* make_allocation(Graph& graph, const FollowedObject& object);

// Whether the allocation leaves the field with that value, so that it needs no store.
bool is_set_by_allocation(const FollowedObject& object, const FieldValue& field);
Node* make_store(Graph& graph, Node* made, const FieldValue& field, Node* value);

}  // namespace ijen::ir
