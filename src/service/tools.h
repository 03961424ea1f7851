// Joins the VM to the tools outside it. In a run that is short and that no tool looks at, this makes no system call.
#pragma once

#include "thread/thread.h"

namespace ijen::service {

// Before the first thread runs: sets the hooks of the layers below.
void prepare_for_tools();
// Once the class library has started.
Throws<> open_to_tools(Thread& thread);

// What SIGQUIT prints on stdout: the threads, the heap's sizes, and what flags add.
void print_dumps(Thread& thread);

}  // namespace ijen::service
