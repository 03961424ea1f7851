// What collectors do to an object as plain memory.
//
// Going between an address and a reference takes a shift by a variable, so hot loops stay with whichever they have.
#pragma once

#include "heap/space/extent.h"
#include "object/shape.h"

namespace ijen::heap {

inline Ref<> object_at(const uint8_t* address) { return Ref<>(reinterpret_cast<const Object*>(address)); }
inline uint8_t* address_of(Ref<> object) { return reinterpret_cast<uint8_t*>(object.get()); }

// An old object is in the index before it has its class.
inline bool has_class(Ref<> object) {
  return __atomic_load_n(object->address_at<uint32_t>(Object::kClassOffset), __ATOMIC_ACQUIRE) != 0;
}

inline bool is_reference_object(const Object& object) { return object.klass().kind == ClassKind::Reference; }
inline bool is_reference_object(Ref<> object) { return is_reference_object(*object); }
inline StoredRef* referent_slot(Ref<> reference) { return known::Reference_referent.address(reference); }

// Calls visit(StoredRef* first, size_t count) for the object's strong references, and for the referent of a Reference.
template <class Visit>
[[gnu::always_inline]] inline void for_each_run_and_referent(const Object& object, Visit visit) {
  for_each_reference_run(object, visit);
  if (is_reference_object(object)) [[unlikely]] {
    visit(referent_slot(Ref<>(&object)), size_t{1});
  }
}
template <class Visit>
[[gnu::always_inline]] inline void for_each_run_and_referent(Ref<> object, Visit visit) {
  for_each_run_and_referent(*object, visit);
}

[[gnu::always_inline]] inline void copy_object(uint8_t* to, const uint8_t* from, size_t size) {
  constexpr size_t kLargestByWords = 96;  // Up to here, a call costs more than the copy.
  if (size > kLargestByWords) {
    std::memcpy(to, from, size);
    return;
  }
  for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
    store_unaligned(to + offset, load_unaligned<uint64_t>(from + offset));
  }
}

// Calls visit(object, size) for the objects that fill the range with no gap.
template <class Visit>
[[gnu::always_inline]] inline void for_each_object_in(Extent run, Visit visit) {
  uint8_t* next = run.begin;
  while (next < run.end) {
    const auto& object = *reinterpret_cast<const Object*>(next);
    const size_t size = object.size();
    visit(object, size);
    next += size;
  }
}

}  // namespace ijen::heap
