// Stack traces: recorded cheaply when a throwable is made, and spelled out only if someone asks.
#pragma once

#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

// Throwable.fillInStackTrace: records the current thread's frames. If there is no room, it records nothing and leaves
// no exception pending.
void fill_in_stack_trace(Thread& thread, Handle<> throwable);

}  // namespace ijen
