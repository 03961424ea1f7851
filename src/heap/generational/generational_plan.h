// Serial and Parallel: a young generation that is copied, and an old one that is compacted when it has outgrown its
// capacity. Serial does both on the thread that needs memory. Parallel has the gang, and other goals for its sizes.
#pragma once

#include <optional>
#include <vector>

#include "heap/collector/plan.h"
#include "heap/generational/generational_spaces.h"

namespace ijen::heap {

class GenerationalPlan : public Plan {
 public:
  GenerationalPlan(GenerationalSpaces& spaces, HeapClient& client) : Plan(spaces, client), generations_(spaces) {}

  bool collect_young(const Roots& roots, CollectionCause cause) override;

 protected:
  Claim collect_partly(const Roots& roots, size_t size, Placement placement) override;

  // A young collection. Gives the survivors, or nothing if only a full collection can follow: a promotion has failed,
  // or has filled the old generation. See EvacuationOrder for `taken_cards`.
  std::optional<std::vector<Extent>> scavenge(const Roots& roots, CollectionCause cause, const CardTable* taken_cards);

 private:
  GenerationalSpaces& generations_;
};

}  // namespace ijen::heap
