// How large an object is and where its references are.
#pragma once

#include "object/class.h"
#include "object/known.h"

namespace ijen {

inline size_t Object::size() const { return size_as(klass()); }

inline size_t Object::size_as(const Class& type) const {
  if (type.is_array()) return Array::size_for(type.element_type, static_cast<const Array*>(this)->length());
  if (type.kind == ClassKind::Mirror) [[unlikely]] {
    return *address_at<uint32_t>(known::Class_mirror_size.offset);
  }
  return type.instance_size;
}

// Calls visit(StoredRef* first, size_t count) for each run of strong references, in order of address.
template <class Visit>
[[gnu::always_inline]] inline void for_each_reference_run(const Object& object, Visit visit) {
  const Class& type = object.klass();
  if (type.kind == ClassKind::ObjectArray) {
    const auto& array = static_cast<const ObjectArray&>(object);
    visit(array.data(), static_cast<size_t>(array.length()));
    return;
  }
  for (const ReferenceRun& run : type.reference_runs())
    visit(object.address_at<StoredRef>(run.offset), size_t{run.count});
  if (type.kind == ClassKind::Mirror) [[unlikely]] {
    visit(object.address_at<StoredRef>(type.instance_size),
          size_t{*object.address_at<uint32_t>(known::Class_static_reference_count.offset)});
  }
}

// Copies all but the header to a new object of the same class and size. The caller sees to the cards.
inline void copy_body(Ref<> to, Ref<> from, size_t size) {
  if (barrier::is_evacuating()) for_each_reference_run(*from, barrier::update_originals);
  barrier::move_words(to->address_at<void>(Object::kHeaderSize), from->address_at<void>(Object::kHeaderSize),
                      size - Object::kHeaderSize);
}

}  // namespace ijen
