// Moving a continuation's frames from the heap back to the stack.
//
// A thread often yields again before it has returned far. So it gets only a few frames at first, and more each time
// that it runs out of them. The cost of a switch then does not depend on how deep the thread is.
#pragma once

#include "machine/resumption.h"
#include "thread/thread.h"

namespace ijen::continuations {

// The most stack, in bytes, that a thaw of the continuation can need.
uint32_t room_to_thaw(Ref<> continuation);

// For the entry's stub, when none of the continuation's frames is on the stack. The newest one that it thaws goes on
// with `result`, or with the pending exception.
void thaw(Thread& thread, Value result, Resumption& resumption);

}  // namespace ijen::continuations
