// Where the process's resident memory is.
#pragma once

#include <optional>
#include <string>

#include "base/memory_budget.h"
#include "thread/thread.h"

namespace ijen {

// In bytes. The areas add up to process.resident().
struct MemoryAreas {
  size_t heap = 0;
  size_t classes = 0;  // Metaspace and class files.
  size_t code = 0;
  size_t direct = 0;  // From Unsafe. It is counted only under a budget, and is otherwise in `other`.
  size_t stacks = 0;
  size_t files = 0;
  size_t other = 0;  // The collector's tables, the compilers, native libraries, and what malloc keeps.

  size_t thread_count = 0;
  ProcessMemory process;
  std::optional<size_t> budget;
};

// Both walk page tables, which takes some milliseconds for each gigabyte.
MemoryAreas measure_memory_areas(Thread& thread);
size_t resident_heap_bytes();

// A table, with a line for each area.
std::string describe(const MemoryAreas& areas);

}  // namespace ijen
