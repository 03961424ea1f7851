// Cells: the only writable part of a method's baseline code.
//
// The code has no address in it. What it needs to know about classes, fields and methods it reads from cells, through
// one register. They start as zeros and are filled by the code's own slow paths, so the same bytes would run in any
// process. Words lie upward from that register, and inline caches lie below it. Other words hold the profile, which
// threads update without care for one another.
#pragma once

#include "object/class.h"

namespace ijen {

// The first words: Method::version(), and a count.
inline constexpr int kVersionCell = 0, kCallCountCell = 1, kFixedCells = 2;

struct InlineCache {
  std::atomic<uint64_t> entry;  // The first receiver's class in the low half, and its method in the high half.
  Meta<Slot> slot;              // For any other receiver.
  Meta<Method> only_target;     // If the method cannot be overridden, and any receiver will do.
  Meta<Class> second;
  uint32_t second_count;
  uint32_t others_count;

  Class* first() const { return Meta<Class>::from_bits(static_cast<uint32_t>(entry.load())); }
};

// The classes that a cast or a store has seen, recorded without a branch.
struct SeenTypes {
  static constexpr uint32_t kNull = 1;

  uint32_t ones;   // Of all their addresses together, and kNull.
  uint32_t zeros;  // Of the complements.

  bool saw_null() const { return (ones & kNull) != 0; }
  // Null unless there was exactly one.
  Class* only() const { return (ones & ~kNull) == ~zeros ? Meta<Class>::from_bits(~zeros).get() : nullptr; }
};

}  // namespace ijen
