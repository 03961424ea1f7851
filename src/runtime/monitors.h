// Monitors and identity hashes.
//
// The header says only whether a monitor is held and whether anyone sleeps on it. Each thread lists its acquisitions on
// its lock stack, which is how ownership and recursion are known. Threads that sleep, to enter or in wait(), queue
// elsewhere (runtime/sleepers.h), so an object needs no monitor record and nothing is ever deflated.
//
// Taking a monitor is an atomic update. Releasing it needs one only because another thread may be changing the header
// in order to sleep, and most objects are never slept on. So generated code releases with a plain store to the header's
// lowest byte, unless the object has kSleepersMark or its class has the trait kHasSleepers. A thread sees to one of
// those before it sleeps.
//
// What is here blocks the OS thread. continuations/monitor_waits.h unmounts a virtual thread instead, if it can.
#pragma once

#include "runtime/sleepers.h"
#include "thread/handle.h"

namespace ijen {

// The one bit of the hash that lies in the lowest byte. An object that is slept on needs a hash anyway, and is given
// one with this bit if it has none yet. It does no harm that half of all other hashes have it too.
inline constexpr uint32_t kSleepersMark = 1 << status::kHashShift;
static_assert(kSleepersMark == 0x80);

int32_t identity_hash(Thread& thread, Ref<> object);  // No safepoint. 0 for null.

// `frame` is the JavaFrame::id() that must release it again.
void enter_monitor(Thread& thread, Handle<> object, uint32_t frame = LockEntry::kNoFrame);
// Releases the newest acquisition made by `frame`; false if there is none. No safepoint.
bool exit_monitor(Thread& thread, Ref<> object, uint32_t frame = LockEntry::kNoFrame);
// Releases all that `frame` holds, and says how many that was. No safepoint.
int exit_monitors_of(Thread& thread, uint32_t frame);
// `thread` is the current one or is stopped at a safepoint.
bool holds_monitor(const Thread& thread, Ref<> object);

// Object.wait, notify and notifyAll, with their checks. 0 milliseconds is for ever.
Throws<> wait_on_monitor(Thread& thread, Handle<> object, int64_t millis);
Throws<> notify_monitor(Thread& thread, Ref<> object, bool all);

// The steps of those, for a thread that sleeps in another way. Those that take a Ref reach no safepoint.
// As enter_monitor(), but false in place of sleeping.
bool try_enter_monitor(Thread& thread, Ref<> object, uint32_t frame);
// The rest of enter_monitor(), once that has failed and begin_contention() has been called.
void enter_contended_monitor(Thread& thread, Handle<> object, uint32_t frame);
// Comes before any sleep to enter. It tells the agents.
void begin_contention(Thread& thread, Handle<> object);
// These two change only the header. The first spins for a moment.
bool try_acquire_monitor(Ref<> object);
void release_monitor(Ref<> object);
// The checks of Object.wait, what comes between them and its end, and its end, once it has the monitor again.
Throws<> begin_wait(Thread& thread, Handle<> object, int64_t millis);
void wait_on_carrier(Thread& thread, Handle<> object, int64_t millis);
Throws<> end_wait(Thread& thread, Handle<> object, bool is_notified);

// A synchronized block in C++. A null object locks nothing.
class [[nodiscard]] Synchronized {
 public:
  Synchronized(Thread& thread, Handle<> object) : thread_(thread), object_(object) {
    if (object_) enter_monitor(thread_, object_);
  }
  ~Synchronized() {
    if (object_) exit_monitor(thread_, object_);
  }
  Synchronized(const Synchronized&) = delete;
  Synchronized& operator=(const Synchronized&) = delete;

 private:
  Thread& thread_;
  Handle<> object_;
};

}  // namespace ijen
