// What the VM does for optimized code at its sites.
#pragma once

#include "execution/unwind.h"

namespace ijen {

// For the site at the thread's anchor, below which all registers are saved. True if the code goes on there.
bool serve_site(Thread& thread, Resumption& resumption);

// At a safepoint: if the thread has stopped in optimized code, that frame goes on in the interpreter. The code stays.
inline void deoptimize_newest_frame(Thread& thread) { thread.deoptimization_countdown = -1; }

}  // namespace ijen
