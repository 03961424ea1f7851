// The methods that have baseline code.
#pragma once

#include "object/class.h"

namespace ijen {

void register_compiled_method(Method& method);

// At the safepoint that unloads classes: frees their code, and clears the inline caches that name them.
void forget_dead_classes();

}  // namespace ijen
