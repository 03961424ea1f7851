#include "optimizer/escape/virtual_heap.h"

#include <algorithm>

#include "optimizer/escape/allocations.h"

namespace ijen::ir {

const FieldValue* FollowedObject::field_at(int32_t offset) const {
  const auto found = std::ranges::find(fields, offset, &FieldValue::offset);
  return found != fields.end() ? &*found : nullptr;
}

void FollowedObject::set(const FieldValue& field) {
  description = nullptr;
  const auto found = std::ranges::find(fields, field.offset, &FieldValue::offset);
  if (found != fields.end()) {
    *found = field;
  } else {
    fields.push_back(field);
  }
}

FollowedObject& VirtualHeap::add(FollowedObject object) {
  const uint32_t id = object.name->id;
  return objects_.insert_or_assign(id, std::move(object)).first->second;
}

FollowedObject* VirtualHeap::find(const Node* value) {
  if (!value->is(Op::VirtualObject)) return nullptr;
  const auto found = objects_.find(value->id);
  return found != objects_.end() ? &found->second : nullptr;
}

FollowedObject* VirtualHeap::find_virtual(const Node* value) {
  FollowedObject* object = find(value);
  return object != nullptr && object->made == nullptr ? object : nullptr;
}

void VirtualHeap::forget_descriptions() {
  for (auto& [id, object] : objects_) object.description = nullptr;
}

void ReferenceCounts::add(const Node* value) {
  const FollowedObject* object = heap_->find_virtual(value);
  if (object == nullptr) return;
  const int count = ++counts_[value->id];
  if (count > 1) return;
  for (const FieldValue& field : object->fields) add(field.value);
}

bool ReferenceCounts::is_unshared(const Node* name) const {
  if (may_be_duplicated(*heap_->find(name))) return true;
  const auto found = counts_.find(name->id);
  return found != counts_.end() && found->second == 1;
}

}  // namespace ijen::ir
