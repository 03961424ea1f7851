// Taking from a VM that has run the warm-up program all that belongs to that one run.
#pragma once

#include <string>
#include <vector>

#include "image/object_copy.h"
#include "thread/thread.h"

namespace ijen::image {

// Empties what the built-in loaders know of the program. It is the last Java code to run.
Throws<> reset_built_in_loaders(Thread& thread);

// These are for a safepoint that never ends. The first clears what the audit does not keep, copies the objects that are
// left, and unloads the classes that those do not name. It adds a line for each breach of the audit.
ObjectCopy strip_objects(std::span<Thread* const> threads, uintptr_t address, std::vector<std::string>& faults);
// Clears what a class has outside metaspace, or has chosen for this processor.
void strip_class(Class& klass);

}  // namespace ijen::image
