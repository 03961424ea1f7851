// Finding where a pending exception goes: to a handler, or out to the C++ that called Java.
#pragma once

#include "machine/resumption.h"
#include "thread/thread.h"

namespace ijen {

// Starts at the thread's anchor, and releases the monitors of the frames that it passes. A handler finds the exception
// as its only operand; for C++ it stays pending.
void unwind(Thread& thread, Resumption& resumption);

}  // namespace ijen
