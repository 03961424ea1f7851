// Keeps the spaces at the sizes that the policy chooses, and within the memory budget of the whole process. It also
// judges how short of room the heap is. All of it is for a thread that has the SafepointTurn.
#pragma once

#include "heap/collector/spaces.h"
#include "heap/policy/thrashing.h"

namespace ijen::heap {

class Sizer {
 public:
  explicit Sizer(Spaces& spaces);

  // Sets the sizes' ceiling by what the budget and the system leave for the heap at this moment.
  void heed_budget();
  // The same, and the spaces follow.
  void resize();
  // Leaves room for `request` bytes if it can. `start` is when the collection began.
  void after_full_collection(int64_t start, CollectionCause cause, size_t request, bool was_forced_by_allocation);
  // Gives back all that an idle program does not need.
  void become_idle();

  // The age at which a survivor is promoted, and how that is chosen from the survivors of a young collection.
  uint32_t tenuring_threshold() const { return tenuring_threshold_; }
  void choose_tenuring_threshold(const AgeTable& ages);

  void after_pause(const Collection& collection);
  void after_concurrent_work(const Collection& collection) { used_after_collection_ = collection.after.used(); }
  // How many milliseconds an unused soft reference is kept: the emptier the heap, the longer.
  int64_t soft_lifetime() const;
  // Whether the heap would be all but full with `request` more bytes.
  bool is_crowded(size_t request) const;
  // After a collection of last resort: whether the program does so little but collect that it had better fail.
  bool should_give_up() { return thrashing_.should_give_up(); }

 private:
  Spaces& spaces_;
  SizePolicy& sizes_;
  uint32_t tenuring_threshold_;
  size_t used_after_collection_ = 0;
  ThrashWatch thrashing_;
};

}  // namespace ijen::heap
