// JNI critical regions, and the safepoints that wait for them.
//
// A thread that needs a collection and finds a region open bars new ones, lets the others run until the last has
// closed, and tries again.
#pragma once

#include <span>

#include "thread/thread.h"

namespace ijen::heap {

// As at_safepoint(), at one where objects may move. `self` is in no critical region. No safepoint follows `work`.
void at_moving_safepoint(Thread& self, FunctionRef<void(std::span<Thread* const> threads)> work);

// JNI critical regions, which nest: no object moves while a thread is in one. Entering is a safepoint.
void enter_critical(Thread& thread);
void leave_critical(Thread& thread);

}  // namespace ijen::heap
