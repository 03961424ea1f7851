// The methods that have baseline code.
#pragma once

#include <vector>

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

// These two are for unloading, and may run beside the program. The first clears the inline caches and profiles that
// name such a class, and gives whether there were any. The second adds the code of classes with the trait kDead to the
// list.
bool clear_cells_that_name(FunctionRef<bool(const Class&)> goes);
void unlist_baseline_code_of_dead_classes(std::vector<Code*>& unlisted);

// At a safepoint: empties all inline caches, and the cells that say where a call went before methods were added.
void forget_call_targets(FunctionRef<bool(uint32_t)> is_stale_link);

// At a safepoint: sends back to the interpreter each method whose code has no frame, and that has not been called since
// the last eviction. Or, with `even_if_called`, that has.
void evict_baseline_code(FunctionRef<bool(const Code*)> has_frames, bool even_if_called);

}  // namespace ijen
