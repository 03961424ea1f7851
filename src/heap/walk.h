// Visiting the objects that the program can reach. Eden cannot be parsed, so this follows references.
#pragma once

#include "heap/roots.h"
#include "heap/space/generations.h"

namespace ijen::heap {

// Shows each object once, those that only a Reference holds too. Nothing moves, and no Reference is cleared.
void walk_reachable(Generations& spaces, const Roots& roots, FunctionRef<void(Ref<>)> visit);

}  // namespace ijen::heap
