#include "vm/java_home.h"

#include <fmt/core.h>
#include <cstdlib>

#include "base/os.h"
#include "base/settings.h"
#include "library/release_file.h"
#include "library/version.h"

namespace ijen {
namespace {

// The home's launchers are copies from the JDK that it was laid out for, and its links lead to that JDK's files.
std::optional<OptionError> check_layout(const std::string& java_home, const known::ReleaseFile& release) {
  const std::optional<std::string> record = read_file(java_home + "/lib/ijen/stock-version");
  const int laid_out_for = record ? std::atoi(record->c_str()) : release.major_version();
  if (laid_out_for == release.major_version()) return std::nullopt;
  return OptionError::during_initialization(
      fmt::format("{0} was set up for OpenJDK {1}, but its stock JDK is version {2}. Run {0}/bin/ijen-refresh",
                  java_home, laid_out_for, release.version));
}

}  // namespace

std::optional<OptionError> identify_jdk(const std::string& java_home) {
  settings.java_home = java_home;
  const std::optional<known::ReleaseFile> release = known::read_release_file(java_home);
  if (!release) {
    return OptionError::during_initialization(fmt::format(
        "Ijen cannot tell which JDK {0} has, since {0}/release is unreadable or has no JAVA_VERSION", java_home));
  }
  if (!known::is_supported_jdk(release->major_version())) {
    return OptionError::during_initialization(fmt::format("Ijen needs OpenJDK {}, but {} is version {}",
                                                          known::kSupportedJdksInWords, java_home, release->version));
  }
  known::jdk_version = release->major_version();
  settings.vm_version = fmt::format("{}+{}-{}", release->version, release->build, kIjenRelease);
  return check_layout(java_home, *release);
}

}  // namespace ijen
