// Ids for the rows of table.def, which is where to start reading, and the ways between an id and its names.
//
// This folder holds only names. object/known.h ties them to the classes that are loaded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "library/version.h"

namespace ijen {

enum class KnownClass : uint16_t {
  None,
#define CLASS_ROW(id, ...) id,
#include "library/table.def"
  Count
};

enum class KnownFieldId : uint16_t {
#define FIELD_ROW(holder, name, ...) holder##_##name,
#include "library/table.def"
  Count
};

enum class KnownMethod : uint16_t {
  None,
#define METHOD_ROW(holder, name, ...) holder##_##name,
#include "library/table.def"
  Count
};

namespace known {

// Feature releases of the JDK, from the first to the last.
struct Versions {
  uint8_t first = 0;
  uint8_t last = 0;

  constexpr bool contain(int version) const { return first <= version && version <= last; }
};

enum class FieldKind : uint8_t { Required, Optional, ForShortCut, Hidden, DeclaredOrHidden };

struct FieldRow {
  KnownFieldId id;
  KnownClass holder;
  std::string_view name;
  std::string_view descriptor;
  Versions versions;
  bool is_static;
  FieldKind kind;
};

// Whether the version of the JDK that the VM runs has it.
bool has(KnownClass id);
bool has(KnownFieldId id);
bool has(KnownMethod id);

std::string_view name_of(KnownClass id);   // "java/lang/String"
std::string java_name_of(KnownClass id);   // "java.lang.String"
std::string descriptor_of(KnownClass id);  // "Ljava/lang/String;"

KnownClass holder_of(KnownMethod id);
std::string_view name_of(KnownMethod id);
std::string_view descriptor_of(KnownMethod id);
bool is_static(KnownMethod id);

// These three see only the rows that this version has. The first two cost one hash, and give None if there is no row.
KnownClass class_named(std::string_view name);
KnownMethod method_named(KnownClass holder, std::string_view name, std::string_view descriptor);
void for_each_field_of(KnownClass holder, FunctionRef<void(const FieldRow&)> visit);

}  // namespace known
}  // namespace ijen
