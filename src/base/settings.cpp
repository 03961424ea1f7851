#include "base/settings.h"

#include <algorithm>

namespace ijen {

Settings& settings = *new Settings;

namespace {

const AssertionDirective* find_last(const std::vector<AssertionDirective>& directives, std::string_view name) {
  for (auto directive = directives.rbegin(); directive != directives.rend(); ++directive) {
    if (directive->name == name) return &*directive;
  }
  return nullptr;
}

std::string_view enclosing_package(std::string_view name) {
  const size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

}  // namespace

const std::string* Settings::property(std::string_view key) const {
  for (const SystemProperty& property : properties) {
    if (property.key == key) return &property.value;
  }
  return nullptr;
}

void Settings::set_property(std::string_view key, std::string_view value) {
  for (SystemProperty& property : properties) {
    if (property.key == key) {
      property.value = value;
      return;
    }
  }
  properties.push_back({std::string(key), std::string(value)});
}

bool Settings::assertions_enabled(std::string_view class_name, bool is_system) const {
  const bool by_default = is_system ? system_assertions : user_assertions;
  if (class_assertions.empty() && package_assertions.empty()) return by_default;

  std::string name(class_name);
  std::replace(name.begin(), name.end(), '/', '.');
  if (const AssertionDirective* directive = find_last(class_assertions, name)) return directive->enabled;
  // The unnamed package encloses no other, so it is tried only for its own classes.
  std::string_view package = enclosing_package(name);
  do {
    if (const AssertionDirective* directive = find_last(package_assertions, package)) return directive->enabled;
    package = enclosing_package(package);
  } while (!package.empty());
  return by_default;
}

}  // namespace ijen
