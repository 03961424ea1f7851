// The system properties that come from the VM: its own, those of -D, and those that stand for other options.
#pragma once

#include <optional>
#include <string_view>

#include "vm/option_error.h"

namespace ijen {

// Before any option.
void add_default_properties();

// What follows -D.
[[nodiscard]] std::optional<OptionError> define_property(std::string_view definition);

// Turns --add-opens=VALUE and its kin into the property that the class library reads. False for any other option.
bool add_module_property(std::string_view option);

// After the last option, when the flags are settled.
void add_derived_properties();

}  // namespace ijen
