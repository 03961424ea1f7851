// Handing out and taking back thread-local allocation buffers (TLABs).
#pragma once

#include "heap/collector/spaces.h"

namespace ijen::heap {

// An object that is larger is claimed from its space directly. It is also the most that a refill wastes.
inline constexpr size_t kLargestInTlab = 2 * KiB;

// Replaces the TLAB with one that has room for `size` bytes. False, and nothing has changed, if eden is full.
bool refill_tlab(Tlab& tlab, Spaces& spaces, size_t size);
// What is left of it stays a gap.
void empty_tlab(Tlab& tlab);
// For a collection of eden.
void take_tlab(Mutator& mutator);

}  // namespace ijen::heap
