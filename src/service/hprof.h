// The heap in the format HPROF 1.0.2, which analyzers read.
//
// Names, classes and stacks come first, and then the heap: classes, roots and objects. An object's id is its address,
// and a class's is that of its mirror. The references that the VM keeps in mirrors and loaders appear as fields with
// names in angle brackets, so that every object in the dump has a path from a root.
#pragma once

#include <span>

#include "service/dump_file.h"
#include "thread/thread.h"

namespace ijen::service {

// At a safepoint. The stack of `out_of_memory`, which may be null, ends in the constructor of OutOfMemoryError: that is
// how analyzers tell which thread failed.
void write_hprof(DumpFile& file, std::span<Thread* const> threads, const Thread* out_of_memory);

}  // namespace ijen::service
