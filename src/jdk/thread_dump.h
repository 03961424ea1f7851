// The text of a thread dump, in the form that HotSpot prints and tools parse.
#pragma once

#include <string>

#include "thread/thread.h"

namespace ijen {

// What a dump adds for each thread.
struct ThreadDumpDetail {
  bool synchronizers = false;  // Those that it owns, which takes a search of the heap.
  bool totals = false;         // The bytes that it has allocated and the classes that it has defined.
};

// Every thread with its stack and its monitors, and then any deadlocks, all at one safepoint.
std::string dump_threads(Thread& thread, ThreadDumpDetail detail = {});

// The lines of the current thread's frames.
std::string describe_stack(const Thread& thread);

}  // namespace ijen
