// The heap of Serial and Parallel: eden, two survivor spaces and an old generation, each filled from its start.
#pragma once

#include <vector>

#include "heap/collector/spaces.h"
#include "heap/space/generations.h"

namespace ijen::heap {

class GenerationalSpaces : public Spaces {
 public:
  GenerationalSpaces(std::unique_ptr<Reservation> memory, const HeapLimits& limits);

  Claim claim_tlab(size_t least, size_t wanted) override {
    return generations_.eden.claim(least, wanted, generations_.eden.capacity());
  }
  Claim claim(size_t size, Placement placement) override;
  Claim claim_by_growing(size_t size) override { return claim_old_object(size, old_limit()); }
  Extent claim_for_copies(Destination destination, size_t least, size_t wanted) override;
  bool give_back(Destination destination, Extent unused) override;

  HeapUsage usage() const override;
  size_t old_used() const override { return generations_.old.used(); }
  size_t touched() const override;
  size_t committed_for_objects() const override { return generations_.old.committed(); }
  size_t overshoot() const override { return sizes_.young_size(); }
  size_t survivors_used() const { return generations_.survivors().used(); }
  // Whether only a full collection will do.
  virtual bool is_old_full() const { return old_used() > generations_.old.capacity(); }

  // Before a young collection, or *scavenge*: sets the zones, and gives the parts of the old generation.
  std::vector<Extent> prepare_scavenge();
  // After one that has found room for every object.
  void finish_scavenge(CollectionCause cause);

  void compact(Gang& gang, int workers, const Roots& roots) override;
  void apply_sizes() override;
  void trim(bool all) override;
  HeapLayout layout() const override;
  void log_changes(uint64_t id, const Collection& collection) const override;

 protected:
  bool fits_eden(size_t size) const override { return size <= generations_.eden.capacity() / 2; }
  // Fails if more than `limit` bytes of the old generation would be in use.
  virtual Claim claim_old(size_t least, size_t wanted, size_t limit) {
    return generations_.old.claim(least, wanted, limit);
  }
  // The use of the old generation at which an allocation there needs a collection.
  virtual size_t old_allowance() const { return generations_.old.capacity(); }
  // The most that it may hold.
  size_t old_limit() const;

  Generations generations_;

 private:
  Claim claim_old_object(size_t size, size_t limit);
  YoungSizes secure_young_sizes();
  void empty_young_spaces(bool must_rewind_eden);

  size_t promotion_limit_ = 0;
  uint8_t* eden_poisoned_end_;
};

}  // namespace ijen::heap
