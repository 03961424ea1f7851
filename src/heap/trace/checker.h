// The heap checker behind -XX:+VerifyHeap.
#pragma once

#include <vector>

#include "heap/space/reservation.h"
#include "heap/trace/roots.h"

namespace ijen::heap {

// The parts of the heap that hold objects, each list in order of address.
struct HeapLayout {
  std::vector<Extent> old{};
  std::vector<Extent> young{};
  bool has_remembered_sets = false;  // Complete ones.
  bool has_unswept_objects = false;  // The old ones that a marking has not reached are dead.
};

// At a safepoint, outside a collection. Stops the VM at the first bad reference, header, card or table entry. After a
// concurrent marking, an object that it missed shows as a reference to no old object.
void check_heap(const Reservation& memory, const HeapLayout& layout, const Roots& roots, const char* moment);

}  // namespace ijen::heap
