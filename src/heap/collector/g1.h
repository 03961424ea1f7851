// G1: every pause evacuates the young regions, and after a marking also as many of the emptiest old ones as are
// predicted to fit the goal for pauses. A full collection is the last resort.
//
// Marking is of a snapshot. A young collection starts it, what comes later counts as alive, and the barrier of
// trace/snapshot.h shows it what the program overwrites. A large object starts young, so that most die with no marking.
//
// g1.cpp has allocation and sizes, g1_evacuation.cpp the pauses that copy, and g1_cycle.cpp the concurrent cycle.
#pragma once

#include "base/mutex.h"
#include "heap/collector/g1_candidates.h"
#include "heap/collector/plan.h"

namespace ijen::heap {

class G1Plan final : public Plan {
 public:
  G1Plan(std::unique_ptr<Reservation> memory, const HeapLimits& limits, HeapClient& client);

  Claim claim_buffer(size_t least, size_t wanted) override;
  Claim claim(size_t size, Placement placement) override;
  Claim claim_by_growing(size_t size) override;
  HeapUsage usage() const override;
  size_t touched() const override { return regions_.count_touched() * regions_.size(); }
  bool work_concurrently(Thread& self) override;

 private:
  // The region that is being filled for one use.
  struct Filling {
    const RegionKind kind;
    std::atomic<Region*> region = nullptr;
  };

  // For the log.
  struct RegionCounts {
    size_t eden, survivor, old, large;
  };

  Extent claim_for_copies(Destination destination, size_t least, size_t wanted) override;
  bool give_back(Destination destination, Extent unused) override;
  bool fits_eden(size_t size) const override { return !is_large(size); }
  Claim collect_partly(const Roots& roots, size_t size, Placement placement) override;
  bool collect_young(const Roots& roots, CollectionCause cause) override;
  void compact_heap(const Roots& roots) override;
  size_t old_used() const override;
  void apply_sizes() override;
  void trim(bool all) override;
  HeapLayout layout() const override;
  void log_spaces(const Pause& pause) override;
  size_t usable_size() const override { return most_regions() * regions_.size(); }
  CollectionCause cause_of_last_resort() const override { return CollectionCause::G1Compaction; }
  bool is_concurrent() const override { return true; }
  void start_cycle(const Roots& roots, CollectionCause cause) override { evacuate_regions(roots, cause, true); }
  void abandon_cycle(const Roots& roots, CollectionCause cause) override;
  bool tidy_when_idle(const Roots& roots) override;

  // g1.cpp. `allowance` is the number of regions that may still be taken for the use, or null if any may.
  Claim claim_from(Filling& filling, size_t least, size_t wanted, size_t* allowance);
  Claim claim_old_object(size_t size, size_t* allowance);
  Claim claim_large(RegionKind kind, size_t size, size_t* allowance);
  bool is_large(size_t size) const { return size >= regions_.size() / 2; }
  size_t most_regions() const { return sizes_.ceiling() / regions_.size(); }
  size_t free_count() const;
  RegionCounts count_regions() const;
  std::vector<Extent> old_parts() const;
  void recount_bytes();

  // g1_evacuation.cpp
  bool evacuate_regions(const Roots& roots, CollectionCause cause, bool starts_cycle);
  size_t choose_groups() const;
  void set_young_zones(bool promotes_all);
  void free_collected_regions(const EvacuationResult& result);
  void learn_from(const Pause& pause, const EvacuationResult& result, size_t group_cards, bool was_eden_full);

  // g1_cycle.cpp
  size_t marking_threshold() const;
  void begin_marking(const Roots& roots, std::span<const Extent> survivors);
  void remark(const Roots& roots);
  void reclaim_and_choose_candidates();
  void clean_up(const Roots& roots);

  Regions regions_;
  Candidates candidates_;
  Mutex<LockRank::HeapSpace> mutex_;  // For taking regions outside a pause, or in parallel.
  Filling eden_{RegionKind::Eden}, survivors_{RegionKind::Survivor}, old_{RegionKind::Old};
  size_t eden_count_ = 0;  // Regions, between two pauses. Large young objects take from them too.
  size_t eden_left_ = 0;
  size_t old_left_ = 0;  // For objects that start old.
  std::atomic<ptrdiff_t> survivor_bytes_left_ = 0;
  std::atomic<size_t> bytes_in_[static_cast<size_t>(Pool::Count)] = {};
  RegionCounts logged_counts_{};

  // What pauses are predicted from.
  double nanos_per_work_ = 1;
  double young_nanos_ = 0;
  size_t young_bytes_ = 0;  // That survived.

  std::optional<LoggedPhase> whole_cycle_, whole_marking_;
  size_t live_at_remark_ = 0;
  size_t used_at_remark_ = 0;
};

}  // namespace ijen::heap
