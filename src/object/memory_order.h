// How an access to the heap is ordered among those of other threads. These are the access modes of VarHandle.
#pragma once

#include <cstdint>

namespace ijen {

enum class MemoryOrder : uint8_t {
  Plain,    // It may be moved, merged with another or removed, as long as its own thread cannot tell.
  Opaque,   // It really happens, once and in one piece. C++ calls this relaxed.
  Acquire,  // Opaque, and no later access may happen before it.
  Release,  // Opaque, and no earlier access may happen after it.
  // Both, and all threads see all such accesses in one order. An access to a volatile field is of this kind.
  SequentiallyConsistent,
};

}  // namespace ijen
