// A class path as the launcher and the application loader see it.
#pragma once

#include <span>
#include <unordered_map>

#include "classfile/name.h"
#include "ijen/doctor/place.h"

namespace ijen::doctor {

// Names have slashes.
class ClassPath {
 public:
  // Expands wildcards and the Class-Path of manifests.
  explicit ClassPath(std::string_view text);

  // These are in the order of the search.
  const std::vector<const Place*>& places() const { return places_; }
  const std::vector<std::string_view>& class_names() const { return class_names_; }
  std::span<const Place* const> places_with(Name class_name) const;

  // Whether the copy of the class in that place declares or inherits the member.
  bool has_member(const Place& place, Name class_name, Name member, Name descriptor) const;

 private:
  const Place& open(const std::string& path, const std::string& title);

  std::map<std::string, Place> opened_;
  std::vector<const Place*> places_;
  std::vector<std::string_view> class_names_;
  std::unordered_map<Name, std::vector<const Place*>, Name::Hash> copies_;
};

}  // namespace ijen::doctor
