// The classes and fields of known.def: known::Thread_eetop.get(thread_object).
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "object/class.h"

namespace ijen {

enum class KnownClass : uint8_t {
#define KNOWN_CLASS(id, name) id,
#define KNOWN_FIELD(holder, name, type)
#define HIDDEN_FIELD(holder, name, type)
#include "object/known.def"
#undef KNOWN_CLASS
#undef KNOWN_FIELD
#undef HIDDEN_FIELD
  Count
};

// Usable once its class is loaded. A static field's object is the mirror.
template <class T>
struct KnownField {
  FieldOffset offset{0};

  T get(Ref<> object) const { return object->get<T>(offset); }
  void set(Ref<> object, T value) const { object->set<T>(offset, value); }
  Stored<T>* address(Ref<> object) const { return object->address_at<Stored<T>>(offset); }
};

namespace known {

#define KNOWN_CLASS(id, name)
#define KNOWN_FIELD(holder, name, type) [[gnu::visibility("hidden")]] extern KnownField<type> holder##_##name;
#define HIDDEN_FIELD KNOWN_FIELD
#include "object/known.def"
#undef KNOWN_CLASS
#undef KNOWN_FIELD
#undef HIDDEN_FIELD

[[gnu::visibility("hidden")]] extern Meta<Class> classes[static_cast<int>(KnownClass::Count)];

// For loading, which fills `classes` and each row's `offset`.
struct FieldRow {
  KnownClass holder;
  bool hidden;
  BasicType type;  // Only its size and whether it is a reference are meant.
  const char* name;
  FieldOffset* offset;
};
std::span<const FieldRow> fields_of(KnownClass id);
std::string_view name_of(KnownClass id);
std::optional<KnownClass> class_named(std::string_view name);

}  // namespace known

// Null if nothing has needed it yet; known_class() in loading/load.h loads it.
inline Class* loaded_class(KnownClass id) { return known::classes[static_cast<int>(id)].acquire(); }

inline bool is_subclass(const Class& klass, KnownClass id) {
  const Class* ancestor = loaded_class(id);
  return ancestor != nullptr && klass.is_subtype_of(*ancestor);
}
inline bool is_instance(Ref<> object, KnownClass id) { return object && is_subclass(object->klass(), id); }

inline Class& class_of_mirror(Ref<> mirror) { return *Meta<Class>::from_bits(known::Class_vm_class.get(mirror)); }

// By the BasicType of the element. Generated code reads it.
[[gnu::visibility("hidden")]] extern Meta<Class> primitive_array_classes[static_cast<int>(BasicType::Long) + 1];
inline Class& primitive_array_class(BasicType element) { return *primitive_array_classes[static_cast<int>(element)]; }

}  // namespace ijen
