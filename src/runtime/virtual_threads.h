// What the VM does to a java.lang.VirtualThread. Scheduling it, parking it and its timers are all the JDK's.
//
// From JDK 25 on, a virtual thread that must sleep on a monitor leaves its carrier. The VM then gives it one of the
// states below, and the JDK moves it on to the next once it is unmounted. To wake it, the VM puts it on a list, from
// which a thread of the JDK's takes it and hands it to its scheduler.
#pragma once

#include "thread/thread.h"

namespace ijen {

// Those values of VirtualThread.state that the VM reads or writes.
enum class VirtualThreadState : int32_t {
  Running = 2,
  Blocking = 12,
  Blocked = 13,
  Waiting = 15,
  InWait = 16,
  TimedWaiting = 17,
  InTimedWait = 18,
};

VirtualThreadState state_of_virtual_thread(Ref<> virtual_thread);
void set_state(Ref<> virtual_thread, VirtualThreadState state);

// At a safepoint. Null unless the object is a virtual thread whose frames are on that thread's stack.
Thread* carrier_of(Ref<> thread_object);

// These two reach no safepoint, and are for a thread that is unmounted or about to be.
void notify_unmounted(Ref<> virtual_thread);
void unblock_unmounted(Ref<> virtual_thread);

// Sleeps until there are threads to unblock, and gives the first. Their field `next` links them.
Ref<> take_threads_to_unblock(Thread& thread);

}  // namespace ijen
