// The tables of built-in natives for foreign memory and foreign functions.
#pragma once

#include "jdk/builtins.h"

namespace ijen {

BuiltinTable foreign_linker_natives();
BuiltinTable scoped_memory_natives();

}  // namespace ijen
