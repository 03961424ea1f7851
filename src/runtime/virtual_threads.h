// What the VM does to a java.lang.VirtualThread. Scheduling it, parking it and its timers are all the JDK's.
//
// From JDK 25 on, a virtual thread that must sleep on a monitor leaves its carrier. The VM then gives it one of the
// states below, and the JDK moves it on to the next once it is unmounted. runtime/unblocking.h wakes it.
#pragma once

#include "object/known.h"
#include "object/observer.h"
#include "thread/thread.h"

namespace ijen {

// Those values of VirtualThread.state that the VM reads or writes.
enum class VirtualThreadState : int32_t {
  New = 0,
  Running = 2,
  Blocking = 12,
  Blocked = 13,
  Waiting = 15,
  InWait = 16,
  TimedWaiting = 17,
  InTimedWait = 18,
  Terminated = 99,
};

inline bool is_virtual(Ref<> thread_object) { return is_exactly(thread_object, KnownClass::VirtualThread); }

// Tells the agents, if any listens. It may run their code, and waits there if they suspend the thread.
inline void report_switch(Thread& thread, SwitchStep step) {
  if (thread.java.debug.reports_switches) [[unlikely]]
    observer->switching(thread, step);
}

// As Thread.threadStatus would have it, while the thread is not mounted.
JavaStatus status_of_unmounted(Ref<> virtual_thread);

VirtualThreadState state_of_virtual_thread(Ref<> virtual_thread);
void set_state(Ref<> virtual_thread, VirtualThreadState state);

// At a safepoint. Null unless the object is a virtual thread whose frames are on that thread's stack.
Thread* carrier_of(Ref<> thread_object);

// For a thread that is unmounted, or about to be. No safepoint.
void notify_unmounted(Ref<> virtual_thread);

}  // namespace ijen
