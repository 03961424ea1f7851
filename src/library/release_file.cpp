#include "library/release_file.h"

#include <charconv>

#include "base/os.h"
#include "base/text.h"

namespace ijen::known {

int ReleaseFile::major_version() const {
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  return major;
}

std::optional<ReleaseFile> read_release_file(const std::string& java_home) {
  ReleaseFile release;
  const std::string text = read_file(java_home + "/release").value_or("");
  for (std::string_view line : split(text, '\n')) {
    if (consume_prefix(line, "JAVA_VERSION=\"")) {
      release.version = take_until(line, '"');
    } else if (consume_prefix(line, "MODULES=\"")) {
      release.modules = take_until(line, '"');
    } else if (consume_prefix(line, "JAVA_RUNTIME_VERSION=\"")) {
      take_until(line, '+');
      const std::string_view digits = line.substr(0, line.find_first_not_of("0123456789"));
      if (!digits.empty()) release.build = digits;
    }
  }
  if (release.version.empty()) return std::nullopt;
  return release;
}

}  // namespace ijen::known
