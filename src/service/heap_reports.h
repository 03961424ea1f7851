// What is in the heap, as text in HotSpot's forms.
#pragma once

#include <string>

#include "thread/thread.h"

namespace ijen::service {

// How full the generations and metaspace are.
std::string describe_heap();

// The reachable objects and their bytes, by class. Without a collection, what only weak references hold counts too.
std::string class_histogram(Thread& thread, bool collects_first);

}  // namespace ijen::service
