// Which JDK's class library the VM runs, and what follows from that alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace ijen::known {

// The feature releases that the table of the JDK describes.
inline constexpr int kSupportedJdks[] = {17, 21, 25};
inline constexpr std::string_view kSupportedJdksInWords = "17, 21 or 25";

constexpr bool is_supported_jdk(int version) { return std::ranges::count(kSupportedJdks, version) != 0; }

// One of those. It is read from the Java home before anything else starts, and then never changes.
inline constinit int jdk_version = kSupportedJdks[0];

// The newest major version of a class file that this JDK runs. Preview features need exactly that one.
inline uint16_t newest_class_file_version() {
  constexpr int kVersionOfRelease0 = 44;
  return static_cast<uint16_t>(kVersionOfRelease0 + jdk_version);
}

inline bool has_virtual_threads() { return jdk_version >= 21; }
// Whether a virtual thread leaves its carrier when it holds a monitor, or waits for one (JEP 491).
inline bool monitors_unmount() { return jdk_version >= 25; }

}  // namespace ijen::known
