// The rows of table.def as constants, each at the index of its id.
//
// They are for the compiler and for tests. Their texts are pointers, which the dynamic linker would have to relocate
// at each start, so code that runs in the VM asks table.h instead.
#pragma once

#include "library/table.h"

namespace ijen::known {

constexpr Versions between(uint8_t first, uint8_t last) { return {first, last}; }
constexpr Versions since(uint8_t first) { return between(first, UINT8_MAX); }
constexpr Versions only(uint8_t version) { return between(version, version); }

struct ClassRow {
  std::string_view name;
  Versions versions;
};

struct MethodRow {
  KnownClass holder;
  std::string_view name;
  std::string_view descriptor;
  Versions versions;
  bool is_static;
};

// From the way that table.def writes it: valueOf_int is valueOf, and new_named is <init>.
constexpr std::string_view method_name_in(std::string_view written) {
  const std::string_view name = written.substr(0, written.find('_'));
  return name == "new" ? "<init>" : name;
}

inline constexpr ClassRow kClassRows[] = {
    {},
#define CLASS_ROW(id, name, versions) {name, versions},
#include "library/table.def"
};

consteval std::string_view field_name_in(std::string_view id) {
  const size_t last_letter = id.find_last_not_of("0123456789");
  const bool ends_with_version = id[last_letter] == '_' && last_letter + 1 < id.size();
  return ends_with_version ? id.substr(0, last_letter) : id;
}

inline constexpr FieldRow kFieldRows[] = {
#define FIELD_ROW(holder, name, descriptor, versions, is_static, kind) \
  {KnownFieldId::holder##_##name,                                      \
   KnownClass::holder,                                                 \
   field_name_in(#name),                                               \
   descriptor,                                                         \
   versions,                                                           \
   is_static,                                                          \
   FieldKind::kind},
#include "library/table.def"
};

inline constexpr MethodRow kMethodRows[] = {
    {},
#define METHOD_ROW(holder, name, descriptor, versions, is_static) \
  {KnownClass::holder, method_name_in(#name), descriptor, versions, is_static},
#include "library/table.def"
};

consteval MethodRow row_of(KnownMethod id) { return kMethodRows[static_cast<size_t>(id)]; }

}  // namespace ijen::known
