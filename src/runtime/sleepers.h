// The queues of threads that sleep on monitors.
//
// A sleeper is a java.lang.Thread: a platform thread, which is parked, or a virtual thread, which is unmounted. The
// queues are made of hidden fields in those objects, so joining one allocates nothing, and a million sleepers are no
// more roots than one. An object that anyone sleeps on must have its identity hash. Nothing here reaches a safepoint.
#pragma once

#include "object/ref.h"

namespace ijen {

// False, and it is not queued, if the monitor has become free.
bool queue_for_entry(Ref<> sleeper, Ref<> object);
// The caller holds the monitor, and releases it next.
void queue_for_notification(Ref<> sleeper, Ref<> object);

// False once it has been woken. A notification only moves it to the other queue.
bool is_queued(Ref<> sleeper);
// For each sleeper when it runs again, for whatever reason.
void leave_queue(Ref<> sleeper);

// Since it last began to wait.
bool was_notified(Ref<> sleeper);

// Wakes one that wants the monitor, which has just been released.
void wake_monitor_sleeper(Ref<> object);
void notify_sleepers(Ref<> object, bool all);

// Whether any virtual thread has slept unmounted. Waking one does not make it run, if all carriers are busy.
bool has_had_unmounted_sleepers();

}  // namespace ijen
