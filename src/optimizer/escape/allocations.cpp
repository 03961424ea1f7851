#include "optimizer/escape/allocations.h"

#include "optimizer/ir/lanes.h"

namespace ijen::ir {
namespace {

constexpr int64_t kLongestVirtualArray = 32;

// Its one field is the vector.
bool is_vector(const FollowedObject& object) { return object.origin->is(Op::BoxVector); }

// A box's fields are its number and then its cache, which deoptimization needs.
bool is_box(const FollowedObject& object) { return object.origin->is(Op::Box); }

}  // namespace

bool may_become_virtual(const Node& node) {
  if (node.is(Op::New)) return node.known.klass->kind == ClassKind::Instance;
  return node.is(Op::Box) || node.is(Op::BoxVector) || node.makes_array_of_at_most(kLongestVirtualArray);
}

FollowedObject virtual_object_of(Graph& graph, const Node& allocation, Node* number) {
  FollowedObject object{graph.make(Op::VirtualObject, Type::Ref), &allocation};
  object.name->known = allocation.known;
  if (allocation.is(Op::NewArray)) object.name->value = allocation[0]->value;
  if (allocation.is(Op::Box)) {
    object.name->value = -allocation.value;  // The index of 0 in its cache.
    object.fields = {{Object::kFirstFieldOffset, allocation.memory_type, alias::kImmutable, number},
                     {kBoxCacheOffset, BasicType::Reference, alias::kImmutable, allocation[1]}};
  }
  if (allocation.is(Op::BoxVector)) {
    object.name->value = number->lanes;
    object.fields = {
        {is_of_mask(allocation) ? kMaskOffset : kVectorOffset, number->lane_type, alias::kImmutable, number}};
  }
  return object;
}

Node* new_name_like(Graph& graph, const FollowedObject& object) { return graph.clone(*object.name); }

bool can_merge(const FollowedObject& a, const FollowedObject& b) {
  auto is_plain = [](const FollowedObject& object) { return object.lock_count == 0 && object.trace == nullptr; };
  return is_plain(a) && is_plain(b) && a.origin->op == b.origin->op && a.name->known.klass == b.name->known.klass &&
         a.name->value == b.name->value;
}

bool has_own_identity(const FollowedObject& object) { return !is_box(object) && !is_vector(object); }

bool may_be_duplicated(const FollowedObject& object) { return is_vector(object); }

Node* vector_within(const FollowedObject& object, const Node& unboxing) {
  if (!is_vector(object) || object.origin->holder != unboxing.holder) return nullptr;
  Node* vector = object.fields[0].value;
  return shape_of(vector) == shape_of(&unboxing) ? vector : nullptr;
}

// Code that can never run may name a field or an element that the object lacks, so this trusts nothing.
std::optional<int32_t> offset_within(const FollowedObject& object, const Node& access) {
  if (access.lanes != 0 || is_vector(object)) return std::nullopt;
  const Class& klass = *object.name->known.klass;
  const int size = size_in_bytes(access.memory_type);
  if (is_box(object)) {
    const bool loads_number =
        access.is(Op::Load) && access.is_field_access() && access.value == Object::kFirstFieldOffset;
    if (loads_number) return Object::kFirstFieldOffset;
  } else if (access.is_field_access() && !klass.is_array()) {
    const bool is_header = access.alias == alias::kImmutable;
    if (!is_header && access.value + size <= klass.instance_size) return access.value;
  } else if (access.is_element_access() && klass.is_array() && access[1]->is_constant()) {
    const int64_t index = access[1]->value;
    const bool is_whole_element =
        size == size_in_bytes(klass.element_type) && access.value == Array::data_offset(klass.element_type);
    if (is_whole_element && index >= 0 && index < object.name->value) return access.value + index * size;
  }
  return std::nullopt;
}

Node* make_allocation(Graph& graph, const FollowedObject& object) {
  Node* allocation = graph.clone(*object.origin);
  allocation->is_known_to_escape = true;
  if (is_box(object) || is_vector(object)) allocation->inputs[0] = object.fields[0].value;
  return allocation;
}

bool is_set_by_allocation(const FollowedObject& object, const FieldValue& field) {
  return is_box(object) || is_vector(object) || field.value->is_constant(0);
}

// No other thread can see the object yet, so the store is plain even for a volatile field.
Node* make_store(Graph& graph, Node* made, const FieldValue& field, Node* value) {
  Node* store = nullptr;
  if (made->known.klass->is_array()) {
    const int first = Array::data_offset(field.type);
    Node* index = graph.int_constant((field.offset - first) / size_in_bytes(field.type));
    store = graph.make(Op::Store, Type::Void, {made, index, value});
    store->addressing = Addressing::Element;
    store->value = first;
  } else {
    store = graph.make(Op::Store, Type::Void, {made, value});
    store->value = field.offset;
  }
  store->memory_type = field.type;
  store->alias = field.alias;
  return store;
}

}  // namespace ijen::ir
