// The Serial collector: the thread that needs memory stops the others and collects alone. It copies the young
// generation, and marks and compacts the whole heap when the old generation has outgrown its capacity.
#pragma once

#include "heap/collector/scavenge.h"
#include "heap/sizing.h"
#include "heap/statistics.h"
#include "heap/walk.h"

namespace ijen::heap {

class SerialPlan {
 public:
  SerialPlan(std::unique_ptr<Generations> spaces, const HeapLimits& limits);

  // Any running thread may call these. None collects.
  Claim claim_buffer(size_t size) { return spaces_->eden.claim(size, spaces_->eden.capacity()); }
  Claim claim(size_t size, Placement placement);
  // For a thread that cannot collect: lets the old generation pass its capacity.
  Claim claim_by_growing(size_t size);
  bool belongs_in_eden(size_t size, Placement placement) const;
  HeapUsage usage() const;

  // For any safepoint.
  void for_each_reachable(const Roots& roots, FunctionRef<void(Ref<>)> visit) {
    walk_reachable(*spaces_, roots, visit);
  }

  // These are for a safepoint at which no thread has a buffer.
  Claim collect_and_claim(const Roots& roots, size_t size, Placement placement);
  void collect_full(const Roots& roots, CollectionCause cause);
  void collect_for_stress(const Roots& roots);

 private:
  void collect_young(const Roots& roots, CollectionCause cause);
  // Leaves room for `request` bytes if it can. Gives whether it kept any soft reference.
  bool mark_and_compact(const Roots& roots, CollectionCause cause, size_t request, int64_t soft_lifetime);
  Collection begin_collection(const Roots& roots, Collector collector, CollectionCause cause);
  void end_collection(const Roots& roots, Collection& collection);

  void empty_young_spaces(bool must_rewind_eden);
  void choose_tenuring_threshold(const AgeTable& ages);
  void apply_sizes();
  int64_t soft_lifetime() const;
  bool is_crowded(size_t request) const;

  std::unique_ptr<Generations> spaces_;
  SizePolicy sizes_;
  uint32_t tenuring_threshold_;
  size_t used_after_collection_ = 0;
  int crowded_collections_ = 0;  // In a row.
  uint64_t stress_collections_ = 0;
  uint8_t* eden_poisoned_end_;
};

}  // namespace ijen::heap
