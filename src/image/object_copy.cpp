#include "image/object_copy.h"

#include "heap/heap.h"
#include "object/shape.h"

namespace ijen::image {

ObjectCopy::ObjectCopy(uintptr_t address, std::vector<Field*> forgotten)
    : address_(address), forgotten_(std::move(forgotten)) {}

void ObjectCopy::add_root(Ref<> object, std::string_view name) {
  root_names_.try_emplace(object.bits(), name);
  reach(object, nullptr);
  while (scanned_ < originals_.size()) scan(originals_[scanned_++]);
}

void ObjectCopy::reach(Ref<> object, Ref<> from) {
  if (!object || entries_.contains(object.bits())) return;
  if (part_sizes_.back() + object->size() > heap::kImagePartSize) part_sizes_.push_back(0);
  const uintptr_t address = address_ + (part_sizes_.size() - 1) * heap::kImagePartSize + part_sizes_.back();
  part_sizes_.back() += object->size();
  entries_.emplace(object.bits(), Entry{Ref<>(reinterpret_cast<Object*>(address)), from});
  originals_.push_back(object);
}

void ObjectCopy::scan(Ref<> object) {
  const Class& klass = object->klass();
  for (const Field* field : forgotten_) {
    if (!field->is_static() && klass.is_subtype_of(*field->holder)) object->set_value(field->type(), field->offset, {});
  }
  reach(klass.mirror, object);
  for_each_reference_run(*object, [&](const StoredRef* first, size_t count) {
    for (const Ref<> other : std::span(first, count)) reach(other, object);
  });
  if (klass.reference_kind == ReferenceKind::Soft) reach(known::Reference_referent.get(object), object);
}

Ref<> ObjectCopy::copy_of(Ref<> original) const {
  const auto found = entries_.find(original.bits());
  return found != entries_.end() ? found->second.copy : nullptr;
}

std::string ObjectCopy::path_to(Ref<> original) const {
  const bool is_mirror = original->klass().kind == ClassKind::Mirror;
  const std::string own = is_mirror ? "class " + class_of_mirror(original).java_name() : original->klass().java_name();
  const Ref<> from = entries_.at(original.bits()).reached_from;
  return (from ? path_to(from) : root_names_.at(original.bits())) + " > " + own;
}

std::vector<uint8_t> ObjectCopy::bytes() const {
  std::vector<uint8_t> bytes((part_sizes_.size() - 1) * heap::kImagePartSize + part_sizes_.back());
  for (const Ref<> original : originals_) {
    uint8_t* place = bytes.data() + (reinterpret_cast<uintptr_t>(copy_of(original).get()) - address_);
    std::memcpy(place, static_cast<const void*>(original.get()), original->size());
    auto& copy = *reinterpret_cast<Object*>(place);
    copy.status() &= ~0U << status::kHashShift;
    auto update = [&](StoredRef* first, size_t count) {
      for (StoredRef& other : std::span(first, count)) other = copy_of(other);
    };
    for_each_reference_run(copy, update);
    if (copy.klass().kind == ClassKind::Reference)
      update(copy.address_at<StoredRef>(known::Reference_referent.offset), 1);
  }
  return bytes;
}

}  // namespace ijen::image
