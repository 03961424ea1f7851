// From the launcher's options and the environment to `flags`, `settings` and the log's configuration.
#pragma once

#include <jni.h>

#include <optional>
#include <string>

#include "vm/option_error.h"

namespace ijen {

// The JDK image that libjvm.so was loaded from.
std::string find_java_home();

// Reads JAVA_TOOL_OPTIONS, then `args`, then _JAVA_OPTIONS; the last value wins. Starts from the defaults each time,
// since a program that embeds the VM may try again after a refusal.
[[nodiscard]] std::optional<OptionError> parse_options(const JavaVMInitArgs& args,
                                                       const std::string& java_home = find_java_home());

}  // namespace ijen
