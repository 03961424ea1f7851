// The classes of the JDK. A package that one of its modules has is never looked for on the class path.
#pragma once

#include <map>

#include "loading/boot_files.h"

namespace ijen::doctor {

class Jdk {
 public:
  struct Package {
    std::string module;
    bool is_exported = false;  // To everyone.
  };

  // It sets known::jdk_version, which decides the class files that are accepted and the releases of a jar that count.
  explicit Jdk(const std::string& home);

  // Null unless the JDK has the package of that class.
  const Package* package_for(std::string_view class_name) const;
  bool read_class(const Package& package, std::string_view name, std::vector<uint8_t>& out) const;

 private:
  void add_module(std::string_view module, std::span<const uint8_t> module_info);

  std::unique_ptr<ModuleImage> image_;
  std::map<std::string, Package, std::less<>> packages_;
};

}  // namespace ijen::doctor
