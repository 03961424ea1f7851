// What the checked build knows of each OS thread, so that it can enforce the rules for references and mutexes.
//
// A rule is checked wherever a safepoint *may* come, whether or not one does. So any run that reaches a mistake shows
// it, with no collection and no second thread. In other builds all of this compiles to nothing.
#pragma once

#include <cstdint>

namespace ijen::checks {

#ifdef NDEBUG
inline constexpr bool kEnabled = false;
#else
inline constexpr bool kEnabled = true;
#endif

// Counts the places where this thread may have met a safepoint. It stays kNoEpoch on a thread that never meets one, as
// a worker of the collector.
inline constexpr uint32_t kNoEpoch = 0;
inline thread_local constinit uint32_t epoch = kNoEpoch;
// Whether it is a Java thread, and in which state. See Thread::is_running().
enum class ThreadState : uint8_t { Foreign, Running, Stopped };
inline thread_local constinit ThreadState thread_state = ThreadState::Foreign;

void check_no_mutex_forbids_safepoint();

// Ends the life of every Ref that the thread has.
inline void begin_epoch() {
  if constexpr (kEnabled) {
    if (++epoch == kNoEpoch) ++epoch;
  }
}

// Opens each function that may reach a safepoint on a rare path only, such as an allocation.
inline void may_reach_safepoint() {
  if constexpr (kEnabled) {
    check_no_mutex_forbids_safepoint();
    begin_epoch();
  }
}

inline void set_thread_state(ThreadState state) {
  if constexpr (kEnabled) thread_state = state;
}

}  // namespace ijen::checks
