// ParNew and CMS: Parallel's young generation, and an old one that is marked and swept while the program runs.
//
// Marking is by incremental update, so it needs no barrier but the card mark. Young collections pass on the cards that
// they clean, precleaning looks again at the marked objects on those, and the remark does so for the last few, the
// roots and the survivors. Objects come into the old generation unmarked, and are found in those same ways.
//
// Sweeping reads only the marks. When there is no gap for a promotion, or a cycle is too late, one thread compacts.
#pragma once

#include "base/mutex.h"
#include "heap/collector/generational.h"
#include "heap/space/free_lists.h"

namespace ijen::heap {

class CmsPlan final : public GenerationalPlan {
 public:
  CmsPlan(std::unique_ptr<Reservation> memory, const HeapLimits& limits, HeapClient& client);

  size_t touched() const override { return GenerationalPlan::touched() - discarded_; }
  bool should_await_cycle(size_t size, Placement placement) const override {
    return cycle_ && !belongs_in_eden(size, placement);
  }
  bool work_concurrently(Thread& self) override;

 private:
  enum class Phase : uint8_t { Marking, Precleaning, Sweeping };

  bool give_back(Destination destination, Extent unused) override;
  Claim collect_partly(const Roots& roots, size_t size, Placement placement) override;
  bool collect_young(const Roots& roots, CollectionCause cause) override;
  void compact_heap(const Roots& roots) override;
  size_t old_used() const override { return used_; }
  void trim(bool all) override;
  int full_collection_workers() const override { return 1; }
  bool is_concurrent() const override { return true; }
  void start_cycle(const Roots& roots, CollectionCause cause) override;
  void abandon_cycle(const Roots& roots, CollectionCause cause) override;
  bool tidy_when_idle(const Roots& roots) override;
  Claim claim_old(size_t least, size_t wanted, size_t limit) override;
  size_t old_allowance() const override;
  bool is_old_full() const override {
    return used_ > old_limit() || spaces_.old.used() - discarded_ > sizes_.ceiling();
  }
  void apply_sizes() override;

  size_t threshold() const;
  bool is_marking() const { return cycle_ && phase_ != Phase::Sweeping; }
  void begin_phase(Phase phase);
  // After a young collection. False if that has failed.
  bool try_to_start_cycle(const Roots& roots, CollectionCause cause);
  void mark_initially(const Roots& roots, std::span<const Extent> survivors);
  bool preclean(FunctionRef<bool()> should_stop);
  void remark(const Roots& roots);
  void forget_dead_objects();
  bool sweep_part();
  void reset();
  void count_cycle();

  const CardTable changed_;  // Since precleaning last looked.
  Phase phase_ = Phase::Marking;
  uint8_t* precleaned_ = nullptr;
  int64_t precleaning_deadline_ = kForever;
  double remark_nanos_ = 0;
  size_t used_at_pause_ = 0;
  size_t used_at_remark_ = 0;
  size_t live_at_remark_ = 0;
  Collection counted_;  // What the beans are told of the cycle. Its length is that of the pauses.

  Mutex<LockRank::HeapSpace> mutex_;  // For the rest.
  FreeLists gaps_;
  Extent unswept_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> discarded_ = 0;  // At least so much of the gaps is not resident.
};

}  // namespace ijen::heap
