// Linking instructions as they first run: resolution, then each instruction's own checks (JVMS 6.5).
//
// Each function is for the instruction at which the thread's newest frame stands.
#pragma once

#include "code/cells.h"
#include "thread/thread.h"
#include "thread/throws.h"

namespace ijen {

// Gives the instruction's field offset, class or method. It also leaves that in `word`, which is in a slot or a cell,
// if the instruction need never ask again.
Throws<Value> link_instruction(Thread& thread, int32_t* word);
// Gives the Method that a virtual or interface call runs on that receiver, and fills the cache if there is one. For a
// call of a method handle, the upper half of the result is its appendix.
Throws<Value> find_call_target(Thread& thread, Class* receiver, InlineCache* cache);
// If it is a virtual or an interface call, raises any error that linking it meets.
Throws<> link_dispatched_call(Thread& thread);

// These two resolve the instruction's constant and run it.
Throws<Value> load_constant(Thread& thread);
Throws<Value> allocate_multi_array(Thread& thread, const Value* last_length);

}  // namespace ijen
