// The heap checker behind -XX:+VerifyHeap.
#pragma once

#include "heap/roots.h"
#include "heap/space/generations.h"

namespace ijen::heap {

// At a safepoint, outside a collection. Stops the VM at the first bad reference, header, card or table entry.
void check_heap(Generations& spaces, const Roots& roots, const char* moment);

}  // namespace ijen::heap
