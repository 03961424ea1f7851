// The second half of a full collection: sliding every marked object, young ones too, to the old generation's start.
#pragma once

#include "heap/roots.h"
#include "heap/space/generations.h"

namespace ijen::heap {

// Leaves the marks clear and the cards clean. The caller then empties the young spaces.
void compact(Generations& spaces, const Roots& roots);

}  // namespace ijen::heap
