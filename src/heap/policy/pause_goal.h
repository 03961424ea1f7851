// How large the young generation may be, for the sake of pauses.
//
// MaxGCPauseMillis is the most that a pause should take. Most programs lose nothing by pauses that are far shorter,
// since the same objects survive whether they are copied in one long pause or in ten short ones. So G1 and CMS keep
// their pauses *calm*, at a small part of the goal, unless a larger eden would save a good share of the time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijen::heap {

// What a young collection did. Sizes are in bytes.
struct YoungWork {
  size_t former_survivors = 0;  // The survivor space held these before it,
  size_t survived_again = 0;    // and these of them.
  size_t survived = 0;
  size_t dirty_bytes = 0;      // Of the old generation, under the cards that it scanned,
  size_t recurring_bytes = 0;  // and those of them that the next is likely to scan again.
  int64_t fixed_nanos = 0;     // A smaller eden would not have shortened this part.
};

class PauseGoal {
 public:
  // For the collector that the flags choose.
  PauseGoal();

  // What the young part of a pause, or the old part of a mixed one, aims at. In nanoseconds, and infinite if there is
  // no goal.
  double longest_part() const { return longest_part_; }
  double usual_part() const { return are_long_pauses_worthwhile_ ? longest_part_ : calm_part_; }

  // After a pause of `nanos`, which came `period` after the end of the last.
  void learn(double nanos, double period, size_t young_size, const YoungWork& work);
  // In bytes. It is infinite if there is no goal.
  double largest_young(size_t young_size) const;

 private:
  double goal_;
  double longest_part_;
  double calm_part_;
  double nanos_per_young_byte_ = 0;
  double nanos_per_copied_byte_ = 1;
  double saving_ = 0;  // The share of the time that a larger eden would save, for each doubling of the pauses.
  bool are_long_pauses_worthwhile_ = false;
};

}  // namespace ijen::heap
