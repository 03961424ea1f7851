// Baseline code in the run cache. It holds no address, so its key is the class file, the method and a few settings.
#pragma once

#include <optional>
#include <vector>

#include "code/code.h"
#include "object/class.h"

namespace ijen {

// The code as it came from the compiler, before it has a place.
struct BaselineParts {
  CodeParts parts;
  uint32_t word_count;  // Of its cells.
};

void keep_baseline_code(const Method& method, const BaselineParts& code);
// The result points into `storage`.
std::optional<BaselineParts> find_baseline_code(const Method& method, std::vector<uint8_t>& storage);

}  // namespace ijen
