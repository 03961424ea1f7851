// The text of a thread dump, in the form that HotSpot prints and tools parse.
#pragma once

#include <string>

#include "thread/thread.h"

namespace ijen {

// Every thread with its stack and its monitors, and then any deadlocks, all at one safepoint. Listing the synchronizers
// that each thread owns takes a search of the heap.
std::string dump_threads(Thread& thread, bool with_synchronizers = false);

}  // namespace ijen
