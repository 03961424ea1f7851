// Sleeping on a monitor without holding a carrier. The VM *preempts* the virtual thread: it freezes its frames where
// they stand, with no call of yield. A thread that is pinned, or is no virtual thread, sleeps as runtime/monitors.h has
// it.
//
// A preempted thread already has its entry for the monitor on its lock stack. When it is mounted again, it must get the
// monitor before any frame is thawed.
#pragma once

#include "machine/resumption.h"
#include "thread/handle.h"

namespace ijen::continuations {

// For the slow path of the thread's newest frame. If the thread unmounts, these two do not return.
void enter_monitor_or_unmount(Thread& thread, Handle<> object);
// For Object.wait0.
Throws<> wait_or_unmount(Thread& thread, Handle<> object, int64_t millis);

// As a preempted thread is mounted. False if it is in the monitor's queue again, and must leave at once.
bool take_awaited_monitor(Thread& thread);
// Once its newest frame is thawed: where that goes on.
Resumption go_on_with_monitor(Thread& thread);

}  // namespace ijen::continuations
