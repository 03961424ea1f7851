#include "heap/collector/stress.h"

#include "base/flags.h"
#include "heap/collector/plan.h"

namespace ijen::heap {
namespace {

constexpr uint64_t kCollectionsPerFull = 128, kCollectionsPerCycle = 8;

bool is_every(uint64_t period, uint64_t count) { return period != 0 && count % period == 0; }

}  // namespace

bool Stress::is_collection_due() { return is_every(flags.CollectEvery, ++allocations_); }

Stress::Kind Stress::next_kind() {
  const uint64_t number = ++collections_;
  if (is_every(kCollectionsPerFull, number)) return Kind::Full;
  return is_every(kCollectionsPerCycle, number) ? Kind::Cycle : Kind::Young;
}

void Stress::collect(Plan& plan, const Roots& roots) {
  constexpr CollectionCause kCause = CollectionCause::Stress;
  const Kind kind = next_kind();
  if (kind != Kind::Young && plan.is_concurrent() && !plan.is_in_cycle()) {
    plan.start_cycle(roots, kCause);
  } else if (!plan.collect_young(roots, kCause)) {
    plan.collect_full(roots, kCause);
    return;
  }
  if (kind == Kind::Full) plan.collect_full(roots, kCause);
}

void Stress::plant_failures(EvacuationOrder& order) {
  ++evacuations_;
  order.fails_promotions = is_every(flags.FailPromotionEvery, evacuations_);
  order.fails_copies = is_every(flags.FailEvacuationEvery, evacuations_);
}

}  // namespace ijen::heap
