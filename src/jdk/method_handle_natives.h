// The natives of java.lang.invoke.
#pragma once

#include <span>

#include "jdk/entry.h"

namespace ijen {

std::span<const BuiltinRow> method_handle_natives();

}  // namespace ijen
