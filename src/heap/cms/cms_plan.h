// ParNew and CMS: Parallel's young generation, and an old one that is marked and swept while the program runs.
//
// Marking is by incremental update, so it needs no barrier but the card mark. Young collections pass on the cards that
// they clean, precleaning looks again at the marked objects on those, and the remark does so for the last few, the
// roots and the survivors. Objects come into the old generation unmarked, and are found in those same ways.
//
// Sweeping reads only the marks. When there is no gap for a promotion, or a cycle is too late, one thread compacts.
#pragma once

#include "heap/cms/cms_spaces.h"
#include "heap/generational/generational_plan.h"

namespace ijen::heap {

class CmsPlan final : public GenerationalPlan {
 public:
  CmsPlan(CmsSpaces& spaces, HeapClient& client);

  bool collect_young(const Roots& roots, CollectionCause cause) override;
  bool is_concurrent() const override { return true; }
  Claim await_room(Thread& self, size_t size, Placement placement) override;
  void start_cycle(const Roots& roots, CollectionCause cause) override;
  bool work_concurrently(Thread& self) override;
  bool tidy_when_idle(const Roots& roots) override;

 private:
  enum class Phase : uint8_t { Marking, Precleaning, Sweeping };

  Claim collect_partly(const Roots& roots, size_t size, Placement placement) override;
  void abandon_cycle(const Roots& roots, CollectionCause cause) override;
  int full_collection_workers() const override { return 1; }

  // The steps of a cycle, in their order. The first is false if its young collection has failed.
  bool try_to_start_cycle(const Roots& roots, CollectionCause cause);
  void mark_initially(const Roots& roots, std::span<const Extent> survivors);
  void mark_concurrently(Thread& self);
  void preclean_concurrently(Thread& self);
  void remark(const Roots& roots);
  void sweep_concurrently(Thread& self);
  void reset();

  // True once it has been through the whole old generation.
  bool preclean(FunctionRef<bool()> should_stop);
  // False if that would take too long.
  bool finish_marking(const Roots& roots, std::vector<Extent> survivors);
  void begin_phase(Phase phase);
  // Another thread's pause may have ended the cycle before a safepoint comes about.
  bool is_still_in(uint64_t cycle_id) const { return cycle_ && cycle_->id() == cycle_id; }
  void count_and_end_cycle();

  CmsSpaces& spaces_;
  const CardTable changed_;  // Since precleaning last looked.
  Phase phase_ = Phase::Marking;
  uint8_t* precleaned_ = nullptr;  // How far it has come.
  int64_t precleaning_deadline_ = kForever;
  double remark_nanos_ = 0;  // What the next try may take.
  size_t used_at_remark_ = 0;
  size_t live_at_remark_ = 0;
  Collection counted_;  // What the beans are told of the cycle. Its length is that of the pauses.
};

}  // namespace ijen::heap
