// Finding again, in another run, a class that no reference leads to: one that a profile has seen.
//
// Several classes may have the same mark. That does no harm to a speculation, which the code checks.
#pragma once

#include "object/class.h"

namespace ijen {

struct ClassMark {
  uint64_t shape : 40 = 0;  // Of the innermost element; 0 for no class.
  uint64_t dimensions : 24 = 0;

  static ClassMark of(Class* klass);
  explicit operator bool() const { return shape != 0; }
  bool operator==(const ClassMark&) const = default;

  // Null if none is loaded. Of several, the newest that `preferred` has defined, or else the newest. No safepoint.
  Class* find(const Loader& preferred) const;
};

// At the safepoint that unloads classes.
void forget_marks_of_dead_classes();

}  // namespace ijen
