#include "library/table.h"

#include <algorithm>

#include "library/columns.h"
#include "library/rows.h"

namespace ijen::known {
namespace {

constexpr auto kClassNames = kTextColumn<kClassRows, &ClassRow::name>;
constexpr auto kClassVersions = kColumn<kClassRows, &ClassRow::versions>;

constexpr auto kFieldHolders = kColumn<kFieldRows, &FieldRow::holder>;
constexpr auto kFieldNames = kTextColumn<kFieldRows, &FieldRow::name>;
constexpr auto kFieldDescriptors = kTextColumn<kFieldRows, &FieldRow::descriptor>;
constexpr auto kFieldVersions = kColumn<kFieldRows, &FieldRow::versions>;
constexpr auto kFieldIsStatic = kColumn<kFieldRows, &FieldRow::is_static>;
constexpr auto kFieldKinds = kColumn<kFieldRows, &FieldRow::kind>;

constexpr auto kMethodHolders = kColumn<kMethodRows, &MethodRow::holder>;
constexpr auto kMethodNames = kTextColumn<kMethodRows, &MethodRow::name>;
constexpr auto kMethodDescriptors = kTextColumn<kMethodRows, &MethodRow::descriptor>;
constexpr auto kMethodVersions = kColumn<kMethodRows, &MethodRow::versions>;
constexpr auto kMethodIsStatic = kColumn<kMethodRows, &MethodRow::is_static>;

// Overloads share a hash, which spares hashing the long descriptors.
constexpr uint32_t hash_of_method(KnownClass holder, std::string_view name) {
  return hash_of(name, static_cast<uint32_t>(holder));
}

constexpr RowIndex<std::size(kClassRows)> kClassIndex(kClassRows,
                                                      [](const ClassRow& row) { return hash_of(row.name); });
constexpr RowIndex<std::size(kMethodRows)> kMethodIndex(kMethodRows, [](const MethodRow& row) {
  return hash_of_method(row.holder, row.name);
});

size_t number_of(auto id) { return static_cast<size_t>(id); }

}  // namespace

bool has(KnownClass id) { return kClassVersions[number_of(id)].contain(jdk_version); }
bool has(KnownFieldId id) { return kFieldVersions[number_of(id)].contain(jdk_version); }
bool has(KnownMethod id) { return kMethodVersions[number_of(id)].contain(jdk_version); }

std::string_view name_of(KnownClass id) { return kClassNames[number_of(id)]; }

std::string java_name_of(KnownClass id) {
  std::string name(name_of(id));
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string descriptor_of(KnownClass id) { return "L" + std::string(name_of(id)) + ";"; }

KnownClass holder_of(KnownMethod id) { return kMethodHolders[number_of(id)]; }
std::string_view name_of(KnownMethod id) { return kMethodNames[number_of(id)]; }
std::string_view descriptor_of(KnownMethod id) { return kMethodDescriptors[number_of(id)]; }
bool is_static(KnownMethod id) { return kMethodIsStatic[number_of(id)]; }

KnownClass class_named(std::string_view name) {
  return KnownClass{kClassIndex.find(hash_of(name), [&](uint16_t number) {
    const KnownClass id{number};
    return name_of(id) == name && has(id);
  })};
}

KnownMethod method_named(KnownClass holder, std::string_view name, std::string_view descriptor) {
  return KnownMethod{kMethodIndex.find(hash_of_method(holder, name), [&](uint16_t number) {
    const KnownMethod id{number};
    return holder_of(id) == holder && name_of(id) == name && descriptor_of(id) == descriptor && has(id);
  })};
}

void for_each_field_of(KnownClass holder, FunctionRef<void(const FieldRow&)> visit) {
  if (holder == KnownClass::None) return;
  for (size_t i = 0; i < kFieldHolders.size(); ++i) {
    const auto id = static_cast<KnownFieldId>(i);
    if (kFieldHolders[i] != holder) continue;
    FieldKind kind = kFieldKinds[i];
    if (kind == FieldKind::DeclaredOrHidden) {
      kind = has(id) ? FieldKind::Required : FieldKind::Hidden;
    } else if (!has(id)) {
      continue;
    }
    visit({id, holder, kFieldNames[i], kFieldDescriptors[i], kFieldVersions[i], kFieldIsStatic[i], kind});
  }
}

}  // namespace ijen::known
