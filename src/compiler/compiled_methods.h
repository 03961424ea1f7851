// The methods that have baseline code.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "object/class.h"

namespace ijen {

void register_compiled_method(Method& method);

// For the boot image: empties the profile of each method that has code, and lists them. In a VM that has started from
// the image their code is never evicted.
std::vector<Meta<Method>> forget_all_profiles();
void add_imaged_methods(std::span<const Meta<Method>> methods);

// At the safepoint that unloads classes: frees their code, and clears the inline caches and profiles that name them.
void forget_dead_classes();

// At a safepoint: sends back to the interpreter each method whose code has no frame, and that has not been called since
// the last eviction. Or, with `even_if_called`, that has.
void evict_baseline_code(FunctionRef<bool(const Code*)> has_frames, bool even_if_called);

}  // namespace ijen
