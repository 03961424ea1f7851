#include "ijen/doctor/class_path.h"

#include <sys/resource.h>

#include "base/text.h"
#include "classfile/descriptor.h"
#include "explain/class_places.h"
#include "explain/spelling.h"
#include "ijen/input/bad_input.h"

namespace ijen::doctor {
namespace {

// The launcher takes the jars in the order in which the folder lists them.
void expand_wildcard(const std::string& folder, std::vector<std::string>& entries) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, error)) {
    const std::string name = entry.path().filename();
    // Packagers leave links to optional jars that are not installed.
    if (!explain::exists(folder + name)) continue;
    if (name.ends_with(".jar") || name.ends_with(".JAR")) entries.push_back(folder + name);
  }
  if (error) throw tool::BadInput(explain::printable("cannot read " + folder + ": " + error.message()));
}

std::vector<std::string> entries_of(std::string_view class_path) {
  std::vector<std::string> entries;
  const std::string terminated = std::string(class_path) + ':';
  for (std::string_view rest = terminated; !rest.empty();) {
    const std::string entry(take_until(rest, ':'));
    if ((entry == "*" || entry.ends_with("/*")) && !explain::exists(entry)) {
      expand_wildcard(entry.substr(0, entry.size() - 1), entries);
    } else {
      entries.push_back(entry.empty() ? "." : entry);
    }
  }
  return entries;
}

// Every jar stays open.
void allow_many_open_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

ClassPath::ClassPath(std::string_view text) {
  allow_many_open_files();
  explain::LoaderRecord loader;
  for (const std::string& entry : entries_of(text)) {
    // The loader follows links first, which decides what a manifest's Class-Path is relative to.
    std::error_code error;
    const std::string real = std::filesystem::canonical(entry, error);
    loader.path.push_back(open(error ? entry : real, entry).path());
  }
  auto open_named = [&](const std::string& path) -> const Place& {
    return open(path, std::filesystem::path(path).lexically_normal());
  };
  auto read = [&](const std::string& path, const std::string& name, std::vector<uint8_t>& out) {
    return open_named(path).read(name, out);
  };
  for (const std::string& path : explain::ClassPlaces(read).of(loader)) {
    const Place& place = *places_.emplace_back(&open_named(path));
    for (const auto& [name, entry] : place.classes()) {
      std::vector<const Place*>& copies = copies_[Name(name)];
      if (copies.empty()) class_names_.emplace_back(name);
      copies.push_back(&place);
    }
  }
}

const Place& ClassPath::open(const std::string& path, const std::string& title) {
  return opened_.try_emplace(path, path, title).first->second;
}

std::span<const Place* const> ClassPath::places_with(Name class_name) const {
  const auto found = copies_.find(class_name);
  if (found == copies_.end()) return {};
  return found->second;
}

bool ClassPath::has_member(const Place& place, Name class_name, Name member, Name descriptor) const {
  auto read = [&](const std::string& path, const std::string& name, std::vector<uint8_t>& out) {
    return opened_.at(path).read(name, out);
  };
  std::vector<std::string> all;
  all.reserve(places_.size());
  for (const Place* other : places_) all.push_back(other->path());
  return explain::ClassPlaces(read).has_member(place.path(), with_dots(class_name.text()), member, descriptor, all);
}

}  // namespace ijen::doctor
