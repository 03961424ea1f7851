// Allocation without a safepoint: from the thread's TLAB or not at all. What is there is young, so it is
// fresh whatever its size (see barrier::kLargestFreshObject).
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen::leaves {

// Zeroed; null if the TLAB has no room.
inline Ref<> try_allocate(Class& klass, size_t size) {
  Tlab& tlab = Thread::current()->mutator.tlab;
  if (size > static_cast<size_t>(tlab.end - tlab.top)) return nullptr;
  auto* object = reinterpret_cast<Object*>(std::exchange(tlab.top, tlab.top + size));
  object->set_class(klass);
  return Ref<>(object);
}

// Null too for a length that no array can have.
template <class Kind>
Ref<Kind> try_allocate_array(Class& array_class, int64_t length) {
  if (length < 0 || length > Array::kMaxLength) return nullptr;
  const Ref<> array = try_allocate(array_class, Array::size_for(array_class.element_type, length));
  if (array) array->set(Array::kLengthOffset, static_cast<int32_t>(length));
  return array.as<Kind>();
}

}  // namespace ijen::leaves
