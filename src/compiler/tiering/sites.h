// What the VM does for optimized code at its sites.
#pragma once

#include "compiler/unwind.h"

namespace ijen {

// For the site at the thread's anchor, below which all registers are saved. True if the code goes on there.
bool serve_site(Thread& thread, Resumption& resumption);

}  // namespace ijen
