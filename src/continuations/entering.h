// Continuations: computations that can leave a thread's stack, and go on later, on any thread's. Virtual threads are
// built on them. This file is where to start reading.
//
// Continuation.enterSpecial makes an entry on the stack (thread/continuation_entry.h), and runs the continuation on top
// of it. To yield, the continuation *freezes*: its frames are copied to the heap (freeze.h), and enterSpecial returns.
// The next enterSpecial *thaws* the newest of them (thaw.h). Frames can move like this because none holds the address
// of another, apart from its caller's base, and because no callee keeps a register for its caller.
//
// A frame of C++ cannot move, so a continuation that has one among its frames is *pinned*, and cannot yield.
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen::continuations {

// For the entry's stub, whose frame is the thread's newest. Gives the method that starts the continuation, or null if
// its frames are to be thawed. If it can do neither, it leaves enterSpecial itself.
Method* enter(Thread& thread);

// Takes the innermost entry off the thread. No safepoint.
void leave(Thread& thread);

// Leaves, and returns from enterSpecial.
[[noreturn]] void return_to_carrier(Thread& thread);

}  // namespace ijen::continuations
