// The methods that have baseline code.
#pragma once

#include "base/function_ref.h"
#include "object/class.h"

namespace ijen {

void register_compiled_method(Method& method);

// At the safepoint that unloads classes: frees their code, and clears the inline caches and profiles that name them.
void forget_dead_classes();

// At a safepoint: sends back to the interpreter each method whose code has no frame, and that has not been called since
// the last eviction. Or, with `even_if_called`, that has.
void evict_baseline_code(FunctionRef<bool(const Code*)> has_frames, bool even_if_called);

}  // namespace ijen
