// The first half of a full collection: finding what lives.
#pragma once

#include "heap/roots.h"
#include "heap/space/mark_bitmap.h"

namespace ijen::heap {

// Sets the bit of every word of every live object, and processes references. An object keeps its class's mirror alive.
void mark_live_objects(const MarkBitmap& marks, const Roots& roots, ReferenceProcessor& references);

}  // namespace ijen::heap
