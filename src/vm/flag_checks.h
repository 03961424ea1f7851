// The rules among flags, which can be applied only after the last option.
#pragma once

#include <optional>

#include "vm/option_error.h"

namespace ijen {

// Refuses flags that contradict each other, and sets what one flag implies for another.
[[nodiscard]] std::optional<OptionError> settle_flags();

}  // namespace ijen
