// Waking virtual threads that sleep on a monitor.
//
// The release of a monitor can run no Java code, and so cannot hand a thread to its scheduler. It puts it on a list
// instead, and the JDK has a thread, the *unblocker*, that empties the list. But waking that one takes microseconds,
// and the virtual thread that has released the monitor often leaves its carrier much sooner. So while monitors change
// hands often, each carrier empties the list as its thread leaves, and the unblocker only looks at it from time to
// time.
#pragma once

#include "thread/thread.h"

namespace ijen {

// For a thread that is unmounted, or about to be. No safepoint.
void unblock_unmounted(Ref<> virtual_thread);

// For the unblocker. Sleeps until there are threads on the list, and gives the first. Their field `next` links them.
Ref<> take_threads_to_unblock(Thread& thread);

// For a carrier that `owes_unblocking`, once it is the current thread again.
void unblock_on_carrier(Thread& thread);

}  // namespace ijen
