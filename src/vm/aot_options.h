// What Ijen does for the options of HotSpot's AOT cache, whose job its own run cache does unasked.
//
// A build script that trains such a cache goes on to copy or to pack the files that it has named. So Ijen leaves a
// short text in the place of each. HotSpot passes over such a file as it does over any damaged cache.
#pragma once

#include <optional>

#include "vm/option_error.h"

namespace ijen {

// Call it once the options are parsed. If it gives anything, the VM does not start.
[[nodiscard]] std::optional<OptionError> obey_aot_options();

}  // namespace ijen
