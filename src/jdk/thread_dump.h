// The text of a thread dump, in the form that HotSpot prints and tools parse.
#pragma once

#include <string>

#include "thread/thread.h"

namespace ijen {

// Every thread with its stack and its monitors, all at one safepoint.
std::string dump_threads(Thread& thread);

}  // namespace ijen
