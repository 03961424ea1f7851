// Small files in the user's cache, each of which says that a large file has passed a slow check.
#pragma once

#include <sys/stat.h>

#include "base/digest.h"
#include "base/function_ref.h"

namespace ijen::image {

// Runs the check unless it has passed for that subject while the file was just as it is.
bool passes_check(const Digest& subject, const struct stat& file, FunctionRef<bool()> check);

}  // namespace ijen::image
