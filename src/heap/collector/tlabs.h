// Handing out and taking back thread-local allocation buffers (TLABs).
#pragma once

#include "heap/collector/spaces.h"

namespace ijen::heap {

// A TLAB is zeroed as it is handed out, so even the largest is still in the first-level cache when it is used.
inline constexpr size_t kLargestTlab = 32 * KiB;

// Whether an object that does not fit in the TLAB should go in the next one, or else be claimed by itself.
bool is_worth_a_tlab(const Tlab& tlab, size_t size);
// Replaces the TLAB with one that has room for `size` bytes. Gives what it has claimed from eden for that, which is
// mostly 0. Gives nothing, and nothing has changed, if eden is full.
std::optional<size_t> refill_tlab(Tlab& tlab, Spaces& spaces, size_t size);
// What is left of it stays a gap.
void empty_tlab(Tlab& tlab);
// For a collection of eden.
void take_tlab(Mutator& mutator);

}  // namespace ijen::heap
