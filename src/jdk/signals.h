// The signals that a Java program can handle, and SIGQUIT. Faults are not handled here.
#pragma once

#include "thread/thread.h"

namespace ijen {

// The dispatcher's work for the layer above, which so needs no thread of its own. Both are set before it starts.
struct DispatcherHooks {
  void (*quit)(Thread& thread) = nullptr;  // Serves SIGQUIT.
  // Runs whenever the dispatcher has woken, and gives the monotonic_nanos() at which it is to wake again.
  int64_t (*chores)(Thread& thread) = nullptr;
};
inline constinit DispatcherHooks dispatcher_hooks;
inline constinit Parker dispatcher_parker;

// Keeps SIGPIPE and SIGXFSZ from ending the process.
void survive_failed_writes();

// Unless ReduceSignalUsage is set, catches SIGQUIT and starts the thread "Signal Dispatcher". A signal that came before
// is delivered then.
Throws<> start_signal_dispatcher(Thread& thread);

// For a signal of faults that a process has sent. False if Java has no handler for it, as it can only for SIGBUS.
bool offer_to_java_handler(int signal);

}  // namespace ijen
