// LiveStackFrame: the locals, operands and monitors of a frame of the current thread, in any tier.
//
// As on HotSpot, each slot that holds no reference is shown as 64 bits, and a long or a double is in the second of its
// two slots. What compiled code has dropped as dead, or has eliminated, is zero or null.
#pragma once

#include "thread/handle.h"
#include "thread/stack_walk.h"

namespace ijen {

// Fills a LiveStackFrameInfo.
Throws<> describe_live_frame(Thread& thread, Handle<> info, const JavaFrame& frame);

}  // namespace ijen
