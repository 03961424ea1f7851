// Heap dumps: when they are made, where they go and what is said of them. hprof.h has the format.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "thread/thread.h"

namespace ijen::service {

struct HeapDumpOrder {
  std::string path;
  bool collects_first = false;  // Otherwise what only weak references hold is in it too.
  int gzip_level = 0;           // 0 is none.
  bool overwrites = false;
};

struct HeapDumpResult {
  std::string error;    // Empty if the dump is whole.
  std::string summary;  // A line for people, either way.
};

constexpr bool is_gzip_level(int64_t level) { return level >= 1 && level <= 9; }

// All other threads stop until the file is written. Nothing is allocated in the heap.
HeapDumpResult dump_heap(Thread& thread, const HeapDumpOrder& order);
// Gives the lines that jcmd and jmap print.
std::string dump_heap_and_tell(Thread& thread, const HeapDumpOrder& order);

// These write to HeapDumpPath, and tell of it on stdout. The first is for a safepoint.
void dump_heap_as_flags_say(std::span<Thread* const> threads, const Thread* out_of_memory = nullptr);
void dump_heap_for_out_of_memory(Thread& thread, std::string_view area);

}  // namespace ijen::service
