#include "loading/version_checks.h"

#include <algorithm>
#include <vector>

#include "base/flags.h"

namespace ijen {
namespace {

using Texts = std::vector<std::string_view>;

Texts class_names(const ClassFile& file, PoolIndexList list) {
  Texts names;
  for (const PoolIndex index : list) names.push_back(file.class_name(index).text());
  return names;
}

Texts sorted(Texts texts) {
  std::ranges::sort(texts);
  return texts;
}

std::string_view class_name_if_any(const ClassFile& file, PoolIndex index) {
  return index != PoolIndex::None ? file.class_name(index).text() : "";
}

Texts supertype_names(const ClassFile& file) {
  Texts names = class_names(file, file.interfaces());
  names.push_back(class_name_if_any(file, file.super_class()));
  return names;
}

// Each list has a heading, which no name can be mistaken for.
Texts shaping_attributes(const ClassFile& file) {
  Texts texts{class_name_if_any(file, file.nest_host())};
  auto add = [&](std::string_view heading, const Texts& list) {
    texts.push_back(heading);
    texts.insert(texts.end(), list.begin(), list.end());
  };
  if (!flags.AllowEnhancedClassRedefinition) add(";members", sorted(class_names(file, file.nest_members())));
  if (const auto permitted = file.permitted_subclasses()) add(";permitted", sorted(class_names(file, *permitted)));
  if (file.record_component_count()) add(";record", {});
  for (int i = 0; i < file.record_component_count().value_or(0); ++i) {
    const RecordComponentInfo component = file.record_component(i);
    const Name generic = file.generic_signature(component.attributes).value_or(Name());
    add(file.utf8(component.name).text(), {file.utf8(component.descriptor).text(), generic.text()});
  }
  return texts;
}

bool may_come_or_go(const MethodInfo& method) {
  const bool is_final_and_private =
      (method.flags & acc::kPrivate) != 0 && (method.flags & (acc::kStatic | acc::kFinal)) != 0;
  return flags.AllowEnhancedClassRedefinition || (flags.AllowRedefinitionToAddDeleteMethods && is_final_and_private);
}

// javac gives the name of one lambda's body to another, which may differ in whether it is static.
bool may_change_flags(const MethodInfo& from, const MethodInfo& to) {
  constexpr uint16_t kHarmless = acc::kSynchronized | acc::kVarargs | acc::kStrict | acc::kSynthetic | acc::kBridge;
  // An agent wraps a native method by giving it a body.
  const uint16_t changed = (from.flags ^ to.flags) & ~acc::kNative;
  return changed == 0 || (flags.AllowEnhancedClassRedefinition &&
                          ((from.flags & to.flags & acc::kPrivate) != 0 || (changed & ~kHarmless) == 0));
}

const MethodInfo* namesake_in(const ClassFile& file, const ClassFile& other, const MethodInfo& method) {
  const int index = file.find_method(other.utf8(method.name), other.utf8(method.descriptor));
  return index >= 0 ? &file.methods()[index] : nullptr;
}

}  // namespace

VersionFault compare_versions(const ClassFile& old_file, const ClassFile& new_file) {
  if (old_file.name() != new_file.name()) return VersionFault::Name;
  if (supertype_names(old_file) != supertype_names(new_file)) return VersionFault::Hierarchy;
  if (old_file.flags() != new_file.flags()) return VersionFault::ClassModifiers;
  if (shaping_attributes(old_file) != shaping_attributes(new_file)) return VersionFault::ClassAttribute;
  auto are_same_field = [&](const FieldInfo& a, const FieldInfo& b) {
    return a.flags == b.flags && old_file.utf8(a.name) == new_file.utf8(b.name) &&
           old_file.utf8(a.descriptor) == new_file.utf8(b.descriptor);
  };
  if (!std::ranges::equal(old_file.fields(), new_file.fields(), are_same_field)) return VersionFault::Fields;
  for (const MethodInfo& method : new_file.methods()) {
    const MethodInfo* before = namesake_in(old_file, new_file, method);
    if (before == nullptr && !may_come_or_go(method)) return VersionFault::MethodAdded;
    if (before != nullptr && !may_change_flags(*before, method)) return VersionFault::MethodModifiers;
  }
  for (const MethodInfo& method : old_file.methods()) {
    if (namesake_in(new_file, old_file, method) == nullptr && !may_come_or_go(method))
      return VersionFault::MethodDeleted;
  }
  return VersionFault::None;
}

}  // namespace ijen
