// Joins the VM to the tools outside it. In a run that is short and that no tool looks at, this makes no system call.
#pragma once

#include "heap/reports/listener.h"
#include "jdk/tool_services.h"
#include "thread/thread.h"

namespace ijen::service {

// What the earlier rooms call.
ToolServices& as_tool_services();
heap::CollectionListener& as_collection_listener();
// Once the class library has started.
Throws<> open_to_tools(Thread& thread);

// What SIGQUIT prints on stdout: the threads, the heap's sizes, and what flags add.
void print_dumps(Thread& thread);

}  // namespace ijen::service
