// Putting the sections of a boot image's file at their addresses.
#pragma once

#include <string>
#include <variant>

#include "image/format.h"

namespace ijen::image {

enum class Source : uint8_t {
  // Beside libjvm.so, and as trusted. Unless it has been written since it was made, it is not checked.
  Installed,
  // Checked after any change, and shielded from changes while the VM runs.
  UserCache,
};

struct Refusal {
  std::string reason;
  bool is_files_fault = true;  // Then another image would do.
};

// The heap and metaspace are reserved, and empty. They still are after a refusal.
std::variant<Header, Refusal> place_image(const std::string& path, Source source);

}  // namespace ijen::image
