// What G1 expects a pause to cost, going by the last ones. From that it chooses how much of the old generation to
// evacuate.
#pragma once

#include "heap/g1/g1_spaces.h"

namespace ijen::heap {

class PauseModel {
 public:
  // How many of the waiting groups of candidates the next pause should evacuate, with so many bytes for copies.
  size_t choose_groups(const G1Spaces& spaces, size_t room_for_copies) const;
  // The live bytes of a group that a pause can take beside its young work, and still meet the goal.
  size_t largest_group(const G1Spaces& spaces) const;
  // After a pause that took `nanos`. `group_cards` referred to the groups that it evacuated.
  void learn(int64_t nanos, const EvacuationResult& result, size_t group_cards);
  // The part of the last pause that went to young objects.
  int64_t young_nanos() const { return static_cast<int64_t>(young_nanos_); }

 private:
  double nanos_per_work_ = 1;
  double young_nanos_ = 0;
  size_t young_bytes_ = 0;  // That survived.
};

}  // namespace ijen::heap
