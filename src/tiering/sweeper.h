// Making room in the code cache.
#pragma once

#include "thread/thread.h"

namespace ijen {

// Frees code that is out of use, if there is enough to be worth a safepoint. If the cache `is_full`, evicts code too.
// Only for the optimizer's thread, between compilations, since those read baseline code.
void sweep_code_cache(Thread& thread, bool is_full);

}  // namespace ijen
