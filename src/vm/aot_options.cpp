#include "vm/aot_options.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <cerrno>
#include <cstring>

#include "base/log.h"
#include "base/os.h"
#include "base/settings.h"
#include "base/text.h"
#include "library/version.h"

namespace ijen {
namespace {

// Empty if the option was not given.
std::string_view last_value_of(std::string_view prefix) {
  std::string_view value;
  for (std::string_view argument : settings.vm_arguments) {
    if (consume_prefix(argument, prefix)) value = argument;
  }
  return value;
}

// A file that is there already may be HotSpot's, and stays.
void leave_placeholder(std::string_view name) {
  if (name.empty()) return;
  const std::string path = with_process_id(std::string(name));
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) {
    if (errno != EEXIST) warn("Cannot create {}: {}", path, strerrordesc_np(errno));
    return;
  }
  write_fully(file, "Ijen needs no AOT cache. This file only stands in the place of one.\n");
  close(file);
}

}  // namespace

std::optional<OptionError> obey_aot_options() {
  if (known::jdk_version < 25) return std::nullopt;
  const std::string_view mode = last_value_of("-XX:AOTMode=");
  if (mode == "off" || mode == "on") return std::nullopt;
  if (!mode.empty() && mode != "auto" && mode != "record" && mode != "create") {
    return OptionError{JNI_EINVAL, fmt::format("Improperly specified VM option 'AOTMode={}': it must be off, record, "
                                               "create, auto or on",
                                               mode)};
  }
  leave_placeholder(last_value_of("-XX:AOTCacheOutput="));
  if (mode == "record") leave_placeholder(last_value_of("-XX:AOTConfiguration="));
  if (mode != "create") return std::nullopt;
  // This mode runs no program.
  leave_placeholder(last_value_of("-XX:AOTCache="));
  return OptionError{JNI_OK, "Ijen needs no AOT cache: its run cache fills as programs run.", Console::Out};
}

}  // namespace ijen
