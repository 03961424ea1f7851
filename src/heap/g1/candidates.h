// The old regions that G1 has chosen to evacuate, and their remembered sets.
//
// A marking sorts them, emptiest first, into at most 32 groups that are each evacuated as a whole. All the remembered
// sets are then one table, with a bit for each card and group: its size is bounded, and adding to it takes no lock.
// Only candidates have one. It is built while the program runs, and evacuations add what has changed since.
#pragma once

#include <span>

#include "base/mutex.h"
#include "heap/space/regions.h"
#include "heap/trace/gang.h"

namespace ijen::heap {

class Candidates {
 public:
  struct Occupancy {
    Region* region;
    size_t live;
  };

  struct Group {
    std::vector<Region*> regions{};
    size_t live = 0;
    size_t cards = 0;  // That refer to it.
    uint32_t bit = 0;
  };

  Candidates(Reservation& memory, const Regions& regions) : memory_(memory), regions_(regions) {}

  // After a marking. A group has about `largest_group` live bytes at most, so the fullest regions may be left for the
  // next one. `old_parts` has every old object.
  void choose(std::vector<Occupancy> marked, size_t largest_group, std::vector<Extent> old_parts);
  // While the program runs. True once the remembered sets are complete.
  bool rebuild(Gang& gang, int workers, FunctionRef<bool()> should_stop);

  bool has_remembered_sets() const { return unscanned_.empty(); }

  // In the order in which they are to go.
  std::span<const Group> waiting() const { return std::span(groups_).subspan(evacuated_); }
  size_t first_count() const { return groups_.size(); }
  // The first few have been evacuated.
  void remove(size_t count);
  void drop_all();

 private:
  void remember_references_from(Extent part);

  Reservation& memory_;
  const Regions& regions_;
  std::vector<Group> groups_;
  size_t evacuated_ = 0;
  std::vector<Extent> unscanned_;
  Mutex<LockRank::Leaf> mutex_;  // For the counts of cards.
};

}  // namespace ijen::heap
