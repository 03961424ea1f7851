// Learning which JDK the Java home has.
//
// Some entry points keep their names and change their meaning from one JDK to the next, so no Java code may run unless
// the VM is sure of the version.
#pragma once

#include <optional>
#include <string>

#include "vm/option_error.h"

namespace ijen {

// Sets known::jdk_version, and the home and the VM's version in `settings`. Gives the refusal if Ijen cannot run there.
[[nodiscard]] std::optional<OptionError> identify_jdk(const std::string& java_home);

}  // namespace ijen
