// Ending a frame for a debugger: with a result of its choice, or so that the call is made again.
#pragma once

#include <optional>

#include "machine/resumption.h"
#include "thread/stack_walk.h"

namespace ijen::debugging {

int frame_count(const Thread& thread);

// At a safepoint, for the newest frame. Each takes effect when that would next run an instruction. False if the frame
// cannot be ended so.
bool ask_to_repeat_call(Thread& thread);
bool ask_to_return(Thread& thread, Value result);

// Whether the current thread's newest frame is to end now.
bool is_diverted(Thread& thread);
Resumption divert(Thread& thread);

// Of a frame that is not optimized, with all its operands in it.
int operand_depth(const JavaFrame& frame);

}  // namespace ijen::debugging
