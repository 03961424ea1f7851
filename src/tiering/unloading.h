// Unloading classes, with all that the compilers have of them. HeapClient says when each is called.
//
// Profiles, inline caches and optimized code name classes without keeping them alive. They are only hints, and can be
// dropped even if their class turns out to live. So that is done before the marking ends, and afterwards no thread can
// come upon a dead class through them. The pause between has next to nothing to do.
#pragma once

#include "loading/unload.h"

namespace ijen {

// The three steps beside the program. `is_alive` must last from the second to the end of the third. The first is false
// if a class that seemed dead is in use, so that the marking must go on.
bool drop_hints_of_dead_classes(IsAlive is_alive, const SafepointTurn& turn);
// In the pause. False, and nothing has begun, if somebody must hear of unloading at a safepoint.
bool try_to_begin_unloading(const IsAlive& is_alive);
void finish_unloading(IsAlive is_alive, const SafepointTurn& turn);

// All of it, at a safepoint.
void unload_classes(IsAlive is_alive);

}  // namespace ijen
