// Deoptimization: replacing a frame of optimized code with the interpreter's frames for each method that is inlined.
#pragma once

#include "code/code.h"
#include "code/optimized_info.h"
#include "machine/resumption.h"
#include "runtime/calls.h"

namespace ijen {

// Deoptimizes the frame at the thread's anchor. If an exception is pending, the interpreter goes on by throwing it.
// Otherwise it goes on with the result if the site is a call, and with the site's instruction if not. If the heap has
// no room for the objects that were eliminated, the frame ends with OutOfMemoryError instead.
Resumption deoptimize(Thread& thread);
// The site is a call, which the interpreter makes again. There is an argument for each slot.
Resumption deoptimize_to_repeat_call(Thread& thread, Arguments slots);

}  // namespace ijen
