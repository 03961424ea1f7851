// The half of a thread that the program and its tools see, as opposed to the OS thread that carries it.
#pragma once

#include <cstdint>

#include "object/ref.h"
#include "thread/lock_stack.h"

namespace ijen {

// Thread.threadStatus.
enum class JavaStatus : int32_t {
  New = 0,
  Terminated = 0x2,
  Runnable = 0x5,
  Sleeping = 0xe1,
  Waiting = 0x191,
  TimedWaiting = 0x1a1,
  Parked = 0x291,
  TimedParked = 0x2a1,
  Blocked = 0x401,
};

// In nanoseconds, kept only while contention is being timed.
struct ContentionTimes {
  int64_t blocked = 0;
  int64_t waited = 0;
  int64_t counted_until = 0;  // A monotonic_nanos(). The thread's status has not changed since.
};

// For the management beans and thread dumps.
struct ThreadStatistics {
  uint64_t blocked_count = 0;
  uint64_t waited_count = 0;
  ContentionTimes contention;
  int64_t start_nanos = 0;  // A monotonic_nanos().
  uint64_t defined_classes = 0;
};

// How debuggers and other agents stand toward the thread.
struct DebugState {
  bool is_interpreted = false;            // A debugger must see each of its calls and instructions.
  bool reports_switches = false;          // A copy of switches_are_observed, for generated code.
  bool is_switching = false;              // It is between a virtual thread and its carrier, and agents see nothing.
  bool defers_suspension = false;         // It holds a lock that its scheduler needs.
  int32_t unseen_depth = 0;               // While it is not 0, a debugger is shown no steps.
  struct DebuggerEdits* edits = nullptr;  // What a debugger has done to its frames.
  struct AgentThread* agents = nullptr;   // The state of its exceptions and allocations, for agents.
};

struct JavaThread {
  LockStack locks;
  StoredRef object;              // The java.lang.Thread of this platform thread.
  StoredRef current;             // What Thread.currentThread() gives: that, or the virtual thread that is mounted.
  StoredRef scoped_value_cache;  // An Object[] that belongs to the current thread, or null.
  bool is_daemon = false;
  bool is_suspended = false;     // The platform thread. It stops only when it carries no virtual thread.
  bool owes_unblocking = false;  // See runtime/unblocking.h.
  struct ContinuationEntry* continuation = nullptr;  // The innermost one that is running.
  uint32_t pin_count = 0;                            // Of that one: how many calls of Continuation.pin are not undone.

  StoredRef async_exception;                    // From Thread.stop, until the thread takes it.
  StoredRef awaited;                            // The object whose monitor it is trying to enter, or is waiting on.
  const struct Class* awaited_class = nullptr;  // One that another thread is initializing.

  DebugState debug;
  ThreadStatistics statistics;
};

}  // namespace ijen
