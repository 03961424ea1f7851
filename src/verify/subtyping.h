// Assignability and merging of verification types.
//
// Which classes get loaded is part of the behaviour: a program with an optional dependency links only because nobody
// asks about the missing class. So equal names and Object need no class; otherwise the target is loaded first, and
// the value's class only if the target is not an interface.
#pragma once

#include <unordered_map>
#include <vector>

#include "verify/report.h"
#include "verify/types.h"

namespace ijen {

class Subtyping {
 public:
  Subtyping(Dialect dialect, TypeTable& types, ClassOracle& oracle, Report& report)
      : dialect_(dialect), types_(types), oracle_(oracle), report_(report) {}

  // Also false if the oracle fails.
  bool is_assignable(SlotType value, SlotType target) {
    return value == target || target == SlotType::Top || is_reference_assignable(value, target);
  }
  // What a slot that held `known` holds once `incoming` can reach it too (JVMS 4.10.2.2). Top if they conflict.
  SlotType merge(SlotType known, SlotType incoming) {
    return is_assignable(incoming, known) ? known : merge_unequal(known, incoming);
  }

 private:
  enum class Nature : uint8_t { Unknown, Class, Interface };

  bool is_reference_assignable(SlotType value, SlotType target);
  bool is_class_assignable(SlotType value, SlotType target);
  bool is_array_assignable(SlotType array, SlotType target_class);
  SlotType merge_unequal(SlotType known, SlotType incoming);
  SlotType merge_classes(SlotType known, SlotType incoming);
  Nature nature_of(SlotType type);

  Dialect dialect_;
  TypeTable& types_;
  ClassOracle& oracle_;
  Report& report_;
  std::vector<Nature> natures_;  // By element number.
  // By pair of element numbers.
  std::unordered_map<uint64_t, bool> extends_;
  std::unordered_map<uint64_t, SlotType> common_superclasses_;
};

}  // namespace ijen
