// The signals that a Java program can handle, and SIGQUIT's thread dump. Faults are not handled here.
#pragma once

#include "thread/thread.h"

namespace ijen {

// Keeps SIGPIPE and SIGXFSZ from ending the process. Unless ReduceSignalUsage is set, also catches SIGQUIT and starts
// the thread "Signal Dispatcher". A signal that came before is delivered then.
Throws<> start_signal_dispatcher(Thread& thread);

}  // namespace ijen
