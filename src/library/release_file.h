// The file `release` of a Java home, which says what JDK it is.
#pragma once

#include <optional>
#include <string>

namespace ijen::known {

struct ReleaseFile {
  std::string version;      // Such as "21.0.4".
  std::string build = "0";  // What follows the plus sign in the full version.
  std::string modules;      // Their names, between spaces.

  // 21 for "21.0.4", and 0 if it does not start with a number.
  int major_version() const;
};

// Nothing if the file cannot be read, or names no version.
std::optional<ReleaseFile> read_release_file(const std::string& java_home);

}  // namespace ijen::known
