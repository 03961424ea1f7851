// The methods that have baseline code.
#pragma once

#include "base/function_ref.h"
#include "object/class.h"

namespace ijen {

class RecordReader;
class RecordWriter;

void register_compiled_method(Method& method, uint32_t word_count);
// Before the method gets other code in place of what it has. Both are then freed together.
void register_replacement(Method& method, uint32_t word_count);

// For the boot image: empties the profile of each method that has code, and lists its cells. In a VM that has started
// from the image that code is never evicted.
void save_compiled_methods(RecordWriter& writer);
size_t restore_compiled_methods(RecordReader& reader);  // Gives their number.

// At the safepoint that unloads classes: frees their code, and clears the inline caches and profiles that name them.
void free_baseline_code_of_dead_classes();

// At a safepoint: empties all inline caches, and the cells that say where a call went before methods were added.
void forget_call_targets(FunctionRef<bool(uint32_t)> is_stale_link);

// At a safepoint: sends back to the interpreter each method whose code has no frame, and that has not been called since
// the last eviction. Or, with `even_if_called`, that has.
void evict_baseline_code(FunctionRef<bool(const Code*)> has_frames, bool even_if_called);

}  // namespace ijen
