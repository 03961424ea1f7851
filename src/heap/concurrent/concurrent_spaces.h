// The concurrent collector's heap: G1's regions, of which the program goes on taking more while others are collected.
//
// Eden has no fixed end. An evacuation is *due* when eden has reached its size, and the program may take *headroom*
// beyond that until the evacuation is over.
//
// Mirrors and the constants of classes are read with no load barrier, so they must not move beside the program. All
// that the VM allocates in the old generation therefore goes to *pinned* regions, which are swept and not evacuated.
#pragma once

#include "heap/g1/g1_spaces.h"
#include "heap/space/free_lists.h"

namespace ijen::heap {

class ConcurrentSpaces final : public G1Spaces {
 public:
  ConcurrentSpaces(std::unique_ptr<Reservation> memory, const HeapLimits& limits);

  Claim claim(size_t size, Placement placement) override;
  void compact(Gang& gang, int workers, const Roots& roots) override;
  // It may also be called while the program runs.
  void apply_sizes() override;

  // Any thread may ask these.
  bool is_evacuation_due() const { return eden_left_ <= left_when_due_; }
  // What the program may still allocate before it must wait.
  size_t headroom() const { return eden_left_ * regions_.size(); }
  // Of the young objects, going by the last few evacuations.
  double surviving_share() const { return surviving_share_; }
  // What the old generation may grow by before evacuations run out of room. It is never 0.
  size_t room_for_promotions() const;
  // For an evacuation that starts now.
  size_t room_for_old_copies() const;
  // Then only a full collection can compact the heap.
  bool has_no_room_for_copies() const;
  // Whether an evacuation alone is unlikely to make room for that much.
  bool is_short_of_room_for(size_t size) const { return free_count() < regions_.count_for(size) + reserve_; }

  // The steps of an evacuation of the young regions and these groups of old ones. Only the first is in the flip.
  void flip(std::span<const Candidates::Group> groups, bool promotes_all);
  void free_originals(const EvacuationResult& result);

  // In the flip that starts a marking of the old generation.
  void begin_marking();
  // The marking is to look at this large object too, which the evacuation that began it has made old.
  void mark_too(Ref<> object) { memory_->mark_limits.fill({address_of(object), address_of(object) + 1}, UINT32_MAX); }

 private:
  Claim claim_small_old_object(size_t size, Allowance* allowance) override;
  size_t young_bytes() const;
  size_t expected_young_copies() const;
  // The part that goes to copies, if so much room is to hold an eden and the copies of its survivors.
  size_t copies_among(size_t room) const;
  // With the mutex.
  void allow_eden(size_t taken, size_t expected_copies, size_t most_reserved);
  size_t count_worth_keeping(bool all) const override;
  bool is_being_filled(const Region& region) const override {
    return G1Spaces::is_being_filled(region) || &region == pinned_.region;
  }
  void keep_swept(Region& region, Extent marked, size_t live) override;
  void add_gaps_of(Extent marked);

  // All of these are under the mutex, or only for the collector's thread.
  Filling pinned_{RegionKind::Old};
  FreeLists pinned_gaps_;
  size_t eden_allowed_ = 0;  // Regions since the flip.
  std::atomic<size_t> left_when_due_ = 0;
  std::atomic<size_t> reserve_ = 1;  // Regions that are kept free for copies.
  std::atomic<double> surviving_share_ = 1;
  size_t collected_young_bytes_ = 0;
  std::vector<Region*> collected_;
};

}  // namespace ijen::heap
