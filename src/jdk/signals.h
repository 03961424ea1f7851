// The signals that a Java program can handle, and SIGQUIT. Faults are not handled here.
#pragma once

#include "thread/thread.h"

namespace ijen {

// The dispatcher sleeps on this between signals and chores.
inline constinit Parker dispatcher_parker;

// Keeps SIGPIPE and SIGXFSZ from ending the process.
void survive_failed_writes();

// Unless ReduceSignalUsage is set, catches SIGQUIT and starts the thread "Signal Dispatcher". A signal that came before
// is delivered then.
Throws<> start_signal_dispatcher(Thread& thread);

// For a signal of faults that a process has sent. False if Java has no handler for it, as it can only for SIGBUS.
bool offer_to_java_handler(int signal);

}  // namespace ijen
