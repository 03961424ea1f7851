#include "heap/collector/plan.h"

#include "base/flags.h"
#include "base/os.h"
#include "heap/collector/critical.h"
#include "heap/collector/tlabs.h"
#include "heap/reports/listener.h"

namespace ijen::heap {

Plan::Plan(Spaces& spaces, HeapClient& client)
    : memory_(spaces.memory()), sizer_(spaces), all_spaces_(spaces), client_(client), background_(*this, spaces) {}

void Plan::stop_the_world(Thread& self, FunctionRef<void(const Roots&)> work) const {
  at_moving_safepoint(self, [&](std::span<Thread* const> threads) { work(take_tlabs(threads)); });
}

Roots Plan::take_tlabs(std::span<Thread* const> threads) const {
  for (Thread* thread : threads) take_tlab(thread->mutator);
  return {threads, client_};
}

void Plan::collect(Thread& self, CollectionCause cause) {
  if (is_explicit(cause) && flags.ExplicitGCInvokesConcurrent && background_.run_cycle(self, cause)) return;
  stop_the_world(self, [&](const Roots& roots) { collect_full(roots, cause); });
}

void Plan::collect_for_stress(Thread& self) {
  stop_the_world(self, [&](const Roots& roots) { stress_.collect(*this, roots); });
}

Claim Plan::collect_and_claim(const Roots& roots, size_t size, Placement placement) {
  if (const Claim claimed = collect_partly(roots, size, placement)) return claimed;

  auto claim_anywhere = [&] {
    const Claim claimed = all_spaces_.claim(size, placement);
    return claimed ? claimed : all_spaces_.claim_by_growing(size);
  };
  const bool kept_soft_references = mark_and_compact(roots, cause_of_last_resort(), size, sizer_.soft_lifetime());
  if (kept_soft_references) {
    if (!sizer_.is_crowded(size)) {
      if (const Claim claimed = claim_anywhere()) return claimed;
    }
    // Java promises that all soft references are cleared before an OutOfMemoryError.
    mark_and_compact(roots, cause_of_last_resort(), size, ReferenceProcessor::kClearAllSoft);
  }
  return sizer_.should_give_up() ? Claim{} : claim_anywhere();
}

void Plan::collect_full(const Roots& roots, CollectionCause cause) {
  const int64_t soft_lifetime =
      clears_soft_references(cause) ? ReferenceProcessor::kClearAllSoft : sizer_.soft_lifetime();
  mark_and_compact(roots, cause, 0, soft_lifetime);
}

bool Plan::mark_and_compact(const Roots& roots, CollectionCause cause, size_t request, int64_t soft_lifetime) {
  collection_listener->before_full_collection(roots.threads);
  if (cycle_) abandon_cycle(roots, cause);
  Pause pause = begin_pause(roots, "Full", cause);

  const bool kept_soft_references = mark_everything(roots, soft_lifetime);
  pause.end_phase(PausePhase::Mark);
  all_spaces_.compact(gang_, full_collection_workers(), roots);
  pause.end_phase(PausePhase::Compact);
  const bool was_forced = cause == CollectionCause::AllocationFailure || cause == cause_of_last_resort();
  sizer_.after_full_collection(pause.collection.start, cause, request, was_forced);

  pause.collection.has_covered_old = true;
  end_pause(roots, pause, Collector::Full);
  after_full_collection();
  collection_listener->after_full_collection(roots.threads);
  return kept_soft_references;
}

bool Plan::mark_everything(const Roots& roots, int64_t soft_lifetime) {
  memory_.mark_limits.fill(memory_.range, UINT32_MAX);
  Marker marker(memory_, gang_, full_collection_workers(), soft_lifetime);
  marker.add_roots(roots);
  marker.finish(roots);
  memory_.mark_limits.fill(memory_.range, 0);
  return marker.kept_soft_references();
}

Pause Plan::begin_pause(const Roots& roots, const char* name, CollectionCause cause) {
  shared_nanos_before_pause_ = gang_.shared_nanos();
  return Pause::begin(all_spaces_, roots, take_id(), name, cause);
}

Pause Plan::begin_pause_of_cycle(const Roots& roots, const char* name) {
  shared_nanos_before_pause_ = gang_.shared_nanos();
  // The pause that starts a cycle has the number that the cycle is about to get.
  return Pause::begin(all_spaces_, roots, cycle_ ? cycle_->id() : next_id_, name, std::nullopt);
}

void Plan::end_pause(const Roots& roots, Pause& pause, std::optional<Collector> collector) {
  publish_references();
  if (const int64_t shared = gang_.shared_nanos() - shared_nanos_before_pause_; shared != 0)
    log(LogTag::GcTask, "GC({}) Workers shared {} of the pause", pause.id(), in_milliseconds(shared));
  pause.end(all_spaces_, roots, collector);
  sizer_.after_pause(pause.collection);
}

EvacuationResult Plan::evacuate_zones(const Roots& roots, const Pause& pause, EvacuationOrder order,
                                      bool promotes_all) {
  // A marking that has yet to scan the last survivors must do so before they move.
  if (cycle_ && cycle_->is_marking()) cycle_->marker().scan_survivors(worker_count(), never_stop);
  order.tenuring_threshold = promotes_all ? 0 : sizer_.tenuring_threshold();
  order.workers = worker_count();
  order.is_expected_to_be_long = was_evacuation_long_;
  stress_.plant_failures(order);

  ReferenceProcessor references(gang_, order.workers, sizer_.soft_lifetime());
  EvacuationResult result = evacuate(memory_, all_spaces_, gang_, roots, references, order);
  constexpr int64_t kLongNanos = 1'000'000;
  was_evacuation_long_ = result.end_of_tracing - pause.collection.start > kLongNanos;
  log_evacuation_workers(pause.id(), result.workers, order.workers);
  return result;
}

YoungWork Plan::young_work_in(const Collection& collection, const EvacuationResult& result) {
  return {.former_survivors = collection.before[Pool::Survivor].used,
          .survived_again = result.aged_bytes,
          .survived = result.young_bytes,
          .dirty_bytes = result.dirty_cards * block_size(),
          .recurring_bytes = result.recurring_cards * block_size(),
          .fixed_nanos = result.fixed_nanos};
}

void Plan::begin_cycle(const Roots& roots, std::span<const Extent> survivors) {
  assert(!cycle_);
  Marker& marker = cycle_.emplace(take_id(), memory_, gang_, sizer_.soft_lifetime()).marker();
  marker.add_roots(roots);
  marker.add_survivors({survivors.begin(), survivors.end()});
  background_.wake();
}

void Plan::end_cycle() {
  cycle_->end();
  cycle_.reset();
  background_.note_end_of_cycle();
}

}  // namespace ijen::heap
