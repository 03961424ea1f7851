#include "optimizer/passes/escape_analysis.h"

#include <algorithm>

namespace ijen::ir {
namespace {

constexpr int64_t kLongestLocalArray = 16;

bool may_stay_local(const Node& node) {
  if (node.is(Op::New)) return node.known.klass->kind == ClassKind::Instance;
  return node.is(Op::Box) || node.makes_array_of_at_most(kLongestLocalArray);
}

// The first two inputs of a Box are the values of these.
std::vector<VirtualField> fields_of_box(const Node& box) {
  return {{Object::kFirstFieldOffset, box.memory_type}, {kBoxCacheOffset, BasicType::Reference}};
}

// Notes the field that `user` accesses through that input. False if the object escapes there.
bool note_local_use(LocalObject& object, const Node& user, size_t input) {
  if (object.allocation->is(Op::Box)) return false;  // Loads of its number have been folded, so this is another use.
  if (user.is(Op::Publish)) return true;
  if (user.is(Op::Lock) || user.is(Op::Unlock)) return user.elidable;
  if (!user.is_load_or_store() || input != 0) return false;
  const std::optional<int32_t> offset = offset_within_object(user);
  if (!offset) return false;
  const size_t number = object.field_number(*offset);
  if (number == object.fields.size()) object.fields.push_back({*offset, user.memory_type});
  return object.fields[number].type == user.memory_type;
}

}  // namespace

size_t LocalObject::field_number(int32_t offset) const {
  return std::ranges::find(fields, offset, &VirtualField::offset) - fields.begin();
}

// Code that can never run may name a field or an element that the object lacks, so this trusts nothing.
std::optional<int32_t> offset_within_object(const Node& access) {
  const Node& object = *access[0];
  const Class& klass = *object.known.klass;
  const int size = size_in_bytes(access.memory_type);
  if (access.is_field_access() && !klass.is_array()) {
    const bool is_header = access.alias == alias::kImmutable;
    if (!is_header && access.value + size <= klass.instance_size) return access.value;
  }
  if (access.is_element_access() && klass.is_array() && access[1]->is_constant()) {
    const int64_t index = access[1]->value;
    const int64_t length = object[0]->value;
    if (size == size_in_bytes(klass.element_type) && index >= 0 && index < length) return access.value + index * size;
  }
  return std::nullopt;
}

std::vector<LocalObject> find_local_objects(const Graph& graph) {
  std::vector<LocalObject> objects;
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (!may_stay_local(*node)) continue;
      objects.push_back({node});
      if (node->is(Op::Box)) objects.back().fields = fields_of_box(*node);
    }
  }
  if (objects.empty()) return objects;

  std::vector<LocalObject*> still_local(graph.node_count());  // By the allocation's id.
  for (LocalObject& object : objects) still_local[object.allocation->id] = &object;
  for (const Block* block : graph.blocks) {
    block->for_each_node([&](const Node* user) {
      for (size_t i = 0; i < user->inputs.size(); ++i) {
        LocalObject*& object = still_local[user->input(i)->id];
        if (object == nullptr) continue;
        const bool stays_local = note_local_use(*object, *user, i);
        if (!stays_local) object = nullptr;
      }
    });
  }
  std::erase_if(objects, [&](const LocalObject& object) { return still_local[object.allocation->id] == nullptr; });
  return objects;
}

}  // namespace ijen::ir
