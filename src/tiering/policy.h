// When baseline code is optimized, and when optimized code is given up.
//
// Baseline code reports once in so many calls or iterations of a loop, and the reports add up to the method's *heat*.
// Each time that a method's code is discarded, it must get hotter before the next try. A method that the optimizer has
// given up gets baseline code that neither counts nor reports.
#pragma once

#include "code/code.h"
#include "code/optimized_info.h"

namespace ijen {

class JavaFrame;

void consider_hot_call(Thread& thread, const JavaFrame& frame);
// Gives code that takes the frame over, or null.
const void* consider_hot_loop(Thread& thread, const JavaFrame& frame);

// Whether the next code may leave out what has never run.
bool may_prune(Method& method);

// Of the method `speculated_in`, which may be inlined in the code. No safepoint.
void note_failed_speculation(const Code& code, Method& speculated_in, Bci bci, DeoptReason reason);

}  // namespace ijen
