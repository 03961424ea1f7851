// Waiting for another thread to hand something over.
//
// Going to sleep and being woken takes ten microseconds or more, and a reply often comes much sooner. So a thread spins
// for a moment first, as long as that has lately paid.
#pragma once

#include "base/futex.h"

namespace ijen {

// As parker.park(deadline). The thread is stopped.
void await_hand_over(Parker& parker, int64_t deadline);

}  // namespace ijen
