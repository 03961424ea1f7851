// Serial and Parallel: a young generation that is copied, and an old one that is compacted when it has outgrown its
// capacity. Serial does both on the thread that needs memory. Parallel has the gang, and other goals for its sizes.
#pragma once

#include "heap/collector/plan.h"
#include "heap/space/generations.h"

namespace ijen::heap {

class GenerationalPlan : public Plan {
 public:
  GenerationalPlan(std::unique_ptr<Reservation> memory, const HeapLimits& limits, HeapClient& client);

  Claim claim_buffer(size_t least, size_t wanted) override {
    return spaces_.eden.claim(least, wanted, spaces_.eden.capacity());
  }
  Claim claim(size_t size, Placement placement) override;
  Claim claim_by_growing(size_t size) override { return claim_old_object(size, old_limit()); }
  HeapUsage usage() const override;
  size_t touched() const override;

 protected:
  Extent claim_for_copies(Destination destination, size_t least, size_t wanted) override;
  bool give_back(Destination destination, Extent unused) override;
  bool fits_eden(size_t size) const override { return size <= spaces_.eden.capacity() / 2; }
  Claim collect_partly(const Roots& roots, size_t size, Placement placement) override;
  bool collect_young(const Roots& roots, CollectionCause cause) override;
  void compact_heap(const Roots& roots) override;
  size_t old_used() const override { return spaces_.old.used(); }
  void apply_sizes() override;
  void trim(bool all) override;
  size_t committed_for_objects() const override { return spaces_.old.committed(); }
  size_t overshoot() const override { return sizes_.young_size(); }
  HeapLayout layout() const override;
  void log_spaces(const Pause& pause) override { log_generations(pause.logged.id(), pause.collection); }

  // Fails if more than `limit` bytes of the old generation would be in use.
  virtual Claim claim_old(size_t least, size_t wanted, size_t limit) { return spaces_.old.claim(least, wanted, limit); }
  // The use of the old generation at which an allocation there needs a collection, and past which only a full one will
  // do.
  virtual size_t old_allowance() const { return spaces_.old.capacity(); }
  virtual bool is_old_full() const { return old_used() > spaces_.old.capacity(); }
  size_t old_limit() const;
  Claim claim_old_object(size_t size, size_t limit);
  // Gives the survivors, or nothing if a promotion has failed.
  std::optional<std::vector<Extent>> scavenge(const Roots& roots, CollectionCause cause, const CardTable* taken_cards);

  Generations spaces_;

 private:
  YoungSizes secure_young_sizes();
  void empty_young_spaces(bool must_rewind_eden);

  size_t promotion_limit_ = 0;
  uint8_t* eden_poisoned_end_;
};

}  // namespace ijen::heap
