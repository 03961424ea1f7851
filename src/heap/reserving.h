// Choosing the heap's limits, and finding addresses for it.
#pragma once

#include <memory>

#include "heap/policy/sizing.h"
#include "heap/space/reservation.h"

namespace ijen::heap {

struct ReservedHeap {
  HeapLimits limits;
  std::unique_ptr<Reservation> memory;  // Null if there is no room for those limits.
};

// By the flags. A size that nobody has asked for gives way where address space is limited.
ReservedHeap reserve_heap();

}  // namespace ijen::heap
