// Ties the table of the JDK (library/table.def) to the classes that are loaded, and is the one way to read their
// fields:
//
//   known::Thread_name.get(thread_object)
//
// As the boot loader defines a class that the table has, the class gets its id, and its fields' offsets are noted.
// Nothing here loads a class or reaches a safepoint.
#pragma once

#include <atomic>
#include <type_traits>

#include "library/table.h"
#include "object/class.h"

namespace ijen {

namespace known {

// Loading fills these. An offset is 0 until its class is loaded, and stays so if the class lacks the field.
[[gnu::visibility("hidden")]] extern Meta<Class> classes[static_cast<int>(KnownClass::Count)];
[[gnu::visibility("hidden")]] extern FieldOffset offsets[static_cast<int>(KnownFieldId::Count)];
// Whether a loaded class lacks one of its SHORT_CUT_FIELDs.
[[gnu::visibility("hidden")]] extern std::atomic<bool> short_cut_lacks_field;

constexpr FieldOffset& offset_of(KnownFieldId id) { return offsets[static_cast<int>(id)]; }

}  // namespace known

// Null if nothing has needed it yet; known_class() in loading/load.h loads it.
inline Class* loaded_class(KnownClass id) { return known::classes[static_cast<int>(id)].acquire(); }

inline bool is_subclass(const Class& klass, KnownClass id) {
  const Class* ancestor = loaded_class(id);
  return ancestor != nullptr && klass.is_subtype_of(*ancestor);
}
inline bool is_instance(Ref<> object, KnownClass id) { return object && is_subclass(object->klass(), id); }
// An instance of a subclass does not count.
inline bool is_exactly(Ref<> object, KnownClass id) { return object && object->klass().known_id == id; }

// None if the table has no row for it. That takes one comparison for a method of a class that is not in the table.
inline KnownMethod id_of(const Method& method) {
  const KnownClass holder = method.holder->known_id;
  if (holder == KnownClass::None) return KnownMethod::None;
  return known::method_named(holder, method.name().text(), method.descriptor().text());
}
// The same as id_of(method) == id, but it hashes nothing.
bool is_method(const Method& method, KnownMethod id);
// The method of `klass` that has the name and descriptor of a row, whichever class that row is of. Null if none does.
Method* declared_like(const Class& klass, KnownMethod id);

template <class T>
struct KnownField {
  KnownClass holder;
  bool is_static;
  FieldOffset& offset;

  // For an object that has the field. A static field's object is the mirror.
  T get(Ref<> object) const { return object->get<T>(offset); }
  void set(Ref<> object, T value) const { object->set<T>(offset, value); }
  Stored<T>* address(Ref<> object) const { return object->address_at<Stored<T>>(offset); }

  // Of an instance field. False for null, for an object of another class, and if this JDK lacks the field.
  bool is_in(Ref<> object) const { return is_instance(object, holder) && offset != 0; }
  // Zero or null unless is_in().
  T get_if_in(Ref<> object) const { return is_in(object) ? get(object) : T(); }

  // Of a static field. Zero or null if its class is not loaded, or this JDK lacks the field.
  T get_static() const {
    const Class* klass = loaded_class(holder);
    return klass != nullptr && offset != 0 ? get(klass->mirror) : T();
  }

  // Null in the same cases.
  const Field* declaration() const {
    const Class* klass = loaded_class(holder);
    if (klass == nullptr) return nullptr;
    for (const Field& field : klass->fields()) {
      if (field.offset == offset && field.is_static() == is_static) return &field;
    }
    return nullptr;
  }
};

namespace known {

// The C++ type of a field, by the first two letters of its descriptor.
// clang-format off
template <char first, char second> struct TypeOf;
template <> struct TypeOf<'Z', '\0'> { using Type = bool; };
template <> struct TypeOf<'B', '\0'> { using Type = int8_t; };
template <> struct TypeOf<'C', '\0'> { using Type = uint16_t; };
template <> struct TypeOf<'S', '\0'> { using Type = int16_t; };
template <> struct TypeOf<'I', '\0'> { using Type = int32_t; };
template <> struct TypeOf<'J', '\0'> { using Type = int64_t; };
template <> struct TypeOf<'F', '\0'> { using Type = float; };
template <> struct TypeOf<'D', '\0'> { using Type = double; };
template <char second> struct TypeOf<'L', second> { using Type = Ref<>; };
template <> struct TypeOf<'[', 'Z'> { using Type = Ref<ByteArray>; };
template <> struct TypeOf<'[', 'B'> { using Type = Ref<ByteArray>; };
template <> struct TypeOf<'[', 'C'> { using Type = Ref<PrimitiveArray<uint16_t>>; };
template <> struct TypeOf<'[', 'S'> { using Type = Ref<PrimitiveArray<int16_t>>; };
template <> struct TypeOf<'[', 'F'> { using Type = Ref<PrimitiveArray<float>>; };
template <> struct TypeOf<'[', 'D'> { using Type = Ref<PrimitiveArray<double>>; };
template <> struct TypeOf<'[', 'I'> { using Type = Ref<IntArray>; };
template <> struct TypeOf<'[', 'J'> { using Type = Ref<LongArray>; };
template <> struct TypeOf<'[', 'L'> { using Type = Ref<ObjectArray>; };
template <> struct TypeOf<'[', '['> { using Type = Ref<ObjectArray>; };
// clang-format on

// A hidden int holds a size, a count or an address in metaspace, so it is unsigned.
template <char first, char second, FieldKind kind>
using FieldType =
    std::conditional_t<kind == FieldKind::Hidden && first == 'I', uint32_t, typename TypeOf<first, second>::Type>;

#define FIELD_ROW(holder, name, descriptor, versions, is_static, kind)                                       \
  inline constexpr KnownField<FieldType<(descriptor)[0], (descriptor)[1], FieldKind::kind>> holder##_##name{ \
      KnownClass::holder, is_static, offset_of(KnownFieldId::holder##_##name)};
#include "library/table.def"

}  // namespace known

inline Class& class_of_mirror(Ref<> mirror) { return *Meta<Class>::from_bits(known::Class_vm_class.get(mirror)); }

// By the BasicType of the element. Generated code reads it.
[[gnu::visibility("hidden")]] extern Meta<Class> primitive_array_classes[static_cast<int>(BasicType::Long) + 1];
inline Class& primitive_array_class(BasicType element) { return *primitive_array_classes[static_cast<int>(element)]; }

}  // namespace ijen
