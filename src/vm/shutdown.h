// The two ways in which the VM ends: its last thread returns, or the program calls exit or halt.
#pragma once

#include "thread/thread.h"

namespace ijen {

// DestroyJavaVM: waits for the other threads that are no daemons, runs the shutdown hooks and stops the rest for good.
void shut_down(Thread& thread);

// Set by Runtime.halt. From then on that thread runs the exit handlers of libraries, and no Java code.
inline thread_local constinit bool has_halted_vm = false;

}  // namespace ijen
