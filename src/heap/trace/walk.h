// Visiting the objects that the program can reach. Eden cannot be parsed, so this follows references.
#pragma once

#include "heap/space/reservation.h"
#include "heap/trace/roots.h"

namespace ijen::heap {

// Shows each object once, those that only a Reference holds too. Nothing moves, and no Reference is cleared. To keep
// one past the safepoint, read it with barrier::load_weak.
void walk_reachable(const Reservation& memory, const Roots& roots, FunctionRef<void(Ref<>)> visit);

}  // namespace ijen::heap
