// The heap of CMS: Parallel's, but its old generation has gaps, which a sweep puts on free lists.
#pragma once

#include <atomic>
#include <optional>

#include "base/mutex.h"
#include "heap/generational/generational_spaces.h"
#include "heap/space/free_lists.h"

namespace ijen::heap {

class CmsSpaces final : public GenerationalSpaces {
 public:
  using GenerationalSpaces::GenerationalSpaces;

  bool give_back(Destination destination, Extent unused) override;
  size_t old_used() const override { return used_; }
  size_t touched() const override { return GenerationalSpaces::touched() - discarded_; }
  bool is_old_full() const override {
    return used_ > old_limit() || generations_.old.used() - discarded_ > sizes_.ceiling();
  }
  void compact(Gang& gang, int workers, const Roots& roots) override;
  void apply_sizes() override;
  void trim(bool all) override;

  // The old generation up to its top, with the gaps; and all the addresses that it may ever have.
  Extent old_extent() const { return generations_.old.extent(); }
  Extent old_addresses() const { return {generations_.old.begin(), generations_.old.reserved_end()}; }
  // Whether a live object pins its top above what it may hold.
  bool is_top_past_limit() const { return generations_.old.used() > old_limit(); }
  // The use of the old generation at which a cycle should start.
  size_t marking_threshold() const;

  // At the end of a marking, which has found `live` bytes. Gives how many were in use until now.
  size_t begin_sweep(Gang& gang, size_t live);
  // While the program runs. False if all is swept. An allocation that finds no gap sweeps too.
  bool sweep_part();
  // At a safepoint.
  void abandon_sweep() { unswept_ = {}; }

  // Of the old generation, while a cycle is under way.
  std::optional<size_t> used_at_start_of_cycle;

 private:
  Claim claim_old(size_t least, size_t wanted, size_t limit) override;
  size_t old_allowance() const override;
  bool sweep_next_part();  // With the mutex.

  size_t used_at_pause_ = 0;

  Mutex<LockRank::HeapSpace> mutex_;  // For the rest.
  FreeLists gaps_;
  Extent unswept_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> discarded_ = 0;  // At least so much of the gaps is not resident.
};

}  // namespace ijen::heap
