// Cells: the only writable part of a method's baseline code.
//
// The code has no address in it. What it needs to know about classes, fields and methods it reads from cells, through
// one register. They start as zeros and are filled by the code's own slow paths, so the same bytes would run in any
// process. Words lie upward from that register, the first being the method's class, and inline caches lie below it.
#pragma once

#include "object/class.h"

namespace ijen {

struct InlineCache {
  std::atomic<uint64_t> entry;  // The first receiver's class in the low half, and its method in the high half.
  Meta<Slot> slot;              // For any other receiver.
  Meta<Method> only_target;     // If the method cannot be overridden, and any receiver will do.
};

}  // namespace ijen
