#include "object/known.h"

#include <algorithm>

#include "base/imaged.h"

namespace ijen::known {

#define KNOWN_CLASS(id, name)
#define KNOWN_FIELD(holder, name, type) IMAGED KnownField<type> holder##_##name;
#define HIDDEN_FIELD KNOWN_FIELD
#include "object/known.def"
#undef KNOWN_CLASS
#undef KNOWN_FIELD
#undef HIDDEN_FIELD

IMAGED Meta<Class> classes[static_cast<int>(KnownClass::Count)];

namespace {

template <class T>
constexpr BasicType storage_type() {
  if (kIsRef<T>) return BasicType::Reference;
  return sizeof(T) == 1 ? BasicType::Byte : sizeof(T) == 4 ? BasicType::Int : BasicType::Long;
}

constexpr std::string_view kNames[] = {
#define KNOWN_CLASS(id, name) name,
#define KNOWN_FIELD(holder, name, type)
#define HIDDEN_FIELD(holder, name, type)
#include "object/known.def"
#undef KNOWN_CLASS
#undef KNOWN_FIELD
#undef HIDDEN_FIELD
};

constexpr FieldRow kFields[] = {
#define KNOWN_CLASS(id, name)
#define KNOWN_FIELD(holder, name, type) \
  {KnownClass::holder, false, storage_type<type>(), #name, &holder##_##name.offset},
#define HIDDEN_FIELD(holder, name, type) \
  {KnownClass::holder, true, storage_type<type>(), #name, &holder##_##name.offset},
#include "object/known.def"
#undef KNOWN_CLASS
#undef KNOWN_FIELD
#undef HIDDEN_FIELD
};

}  // namespace

std::span<const FieldRow> fields_of(KnownClass id) {
  const auto* first = std::find_if(kFields, std::end(kFields), [&](const FieldRow& row) { return row.holder == id; });
  return {first, std::find_if(first, std::end(kFields), [&](const FieldRow& row) { return row.holder != id; })};
}

std::string_view name_of(KnownClass id) { return kNames[static_cast<int>(id)]; }

std::optional<KnownClass> class_named(std::string_view name) {
  const auto* found = std::find(kNames, std::end(kNames), name);
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<KnownClass>(found - kNames);
}


}  // namespace ijen::known

IMAGED ijen::Meta<ijen::Class> ijen::primitive_array_classes[static_cast<int>(BasicType::Long) + 1];
