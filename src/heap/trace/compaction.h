// The second half of a full collection: sliding the marked objects together, in their order.
#pragma once

#include <span>
#include <vector>

#include "heap/space/reservation.h"
#include "heap/trace/gang.h"
#include "heap/trace/roots.h"

namespace ijen::heap {

// Each begins with a block, and no object crosses its end.
struct CompactionSource {
  Extent contents;
  bool is_indexed = false;
  bool is_fixed = false;          // It holds one object, which stays.
  bool gives_pages_back = false;  // As its objects leave. It must be no destination.
};

// Fills the destinations in turn, and gives the end of the objects in each. Both lists are in order of address, and no
// object may need to move up. Afterwards the marks are clear, the cards clean, and the index has every object.
std::vector<uint8_t*> compact(Reservation& memory, Gang& gang, int workers, const Roots& roots,
                              std::span<const CompactionSource> sources, std::span<const Extent> destinations);

}  // namespace ijen::heap
