#include "heap/collector/plan.h"

#include <cassert>

#include "base/fatal.h"
#include "base/flags.h"
#include "base/memory_budget.h"
#include "base/os.h"
#include "heap/collector/critical.h"
#include "heap/reports/listener.h"
#include "object/observer.h"

namespace ijen::heap {
namespace {

constexpr uint64_t kStressCollectionsPerFull = 128, kStressCollectionsPerCycle = 8;
constexpr size_t kTablesPart = 16;  // Of the heap: the most that the tables beside it take.

bool is_every(uint64_t period, uint64_t count) { return period != 0 && count % period == 0; }

}  // namespace

Plan::Plan(std::unique_ptr<Reservation> memory, const HeapLimits& limits, HeapClient& client)
    : memory_(std::move(memory)),
      sizes_(limits),
      client_(client),
      has_budget_(has_memory_budget()),
      tenuring_threshold_(static_cast<uint32_t>(flags.MaxTenuringThreshold)) {
  barrier::card_base = reinterpret_cast<uint8_t*>(memory_->cards.base());
  barrier::uses_satb = false;
}

void empty_buffer(Thread& thread) {
  Tlab& buffer = thread.mutator.tlab;
  assert(buffer.start <= buffer.top && buffer.top <= buffer.end);
  buffer.allocated_before += buffer.top - buffer.start;
  buffer.start = buffer.top = buffer.end = nullptr;
}

Roots Plan::take_buffers(std::span<Thread* const> threads) const {
  for (Thread* thread : threads) {
    assert(thread->mutator.critical_depth == 0 && "no object moves while a thread is in a critical region");
    empty_buffer(*thread);
    thread->mutator.tlab.next_size /= 2;  // So that many quiet threads do not use up eden between them.
  }
  return {threads, client_};
}

void Plan::stop_the_world(Thread& self, FunctionRef<void(const Roots&)> work) const {
  at_moving_safepoint(self, [&](std::span<Thread* const> threads) { work(take_buffers(threads)); });
}

void Plan::take_old_objects(Extent objects, size_t size) {
  // In pieces that no collector treats as large objects.
  constexpr size_t kPiece = 256 * KiB;
  for (size_t taken = 0; taken < size; taken += kPiece) {
    require(claim_by_growing(std::min(kPiece, size - taken)).start == objects.begin + taken, "the heap is not empty");
  }
  memory_->objects.clear({objects.begin, objects.begin + size});
  ObjectIndex::Batch batch(memory_->objects);
  for (uint8_t* next = objects.begin; next < objects.end;) {
    const size_t object_size = object_at(next)->size();
    batch.add(next, object_size);
    next += object_size;
  }
}

void Plan::resize() {
  heed_budget();
  apply_sizes();
  trim(false);
}

Claim Plan::collect_and_claim(const Roots& roots, size_t size, Placement placement) {
  if (const Claim claimed = collect_partly(roots, size, placement)) return claimed;

  const CollectionCause cause = cause_of_last_resort();
  auto claim_anywhere = [&] {
    const Claim claimed = claim(size, placement);
    return claimed ? claimed : claim_by_growing(size);
  };
  if (mark_and_compact(roots, cause, size, soft_lifetime())) {
    if (const Claim claimed = is_crowded(size) ? Claim{} : claim_anywhere()) return claimed;
    mark_and_compact(roots, cause, size, ReferenceProcessor::kClearAllSoft);
  }
  return thrashing_.should_give_up() ? Claim{} : claim_anywhere();
}

void Plan::collect_full(const Roots& roots, CollectionCause cause) {
  mark_and_compact(roots, cause, 0,
                   clears_soft_references(cause) ? ReferenceProcessor::kClearAllSoft : soft_lifetime());
}

void Plan::collect_for_stress(const Roots& roots) {
  const bool starts_cycle = is_every(kStressCollectionsPerCycle, ++stress_collections_) && is_concurrent() && !cycle_;
  if (starts_cycle) {
    start_cycle(roots, CollectionCause::Stress);
  } else if (!collect_young(roots, CollectionCause::Stress)) {
    return collect_full(roots, CollectionCause::Stress);
  }
  if (is_every(kStressCollectionsPerFull, stress_collections_)) collect_full(roots, CollectionCause::Stress);
}

bool Plan::mark_and_compact(const Roots& roots, CollectionCause cause, size_t request, int64_t soft_lifetime) {
  collection_listener->before_full_collection(roots.threads);
  if (cycle_) abandon_cycle(roots, cause);
  Pause pause = begin_pause(roots, "Full", cause);
  memory_->mark_limits.fill(range(), UINT32_MAX);
  bool kept_soft_references = false;
  {
    Marker marker(*memory_, gang_, full_collection_workers(), soft_lifetime);
    marker.add_roots(roots);
    marker.finish(roots);
    kept_soft_references = marker.kept_soft_references();
  }
  memory_->mark_limits.fill(range(), 0);
  compact_heap(roots);

  const bool gives_all = gives_back_all_pages(cause);
  if (has_budget_ && (gives_all || is_held_by_budget())) trim(true);
  heed_budget();
  const size_t needed =
      old_used() + (request <= sizes_.ceiling() - std::min(sizes_.ceiling(), old_used()) ? request : 0);
  const bool was_forced = cause == CollectionCause::AllocationFailure || cause == cause_of_last_resort();
  sizes_.after_full_collection(pause.collection.start, uptime_nanos(), needed, was_forced);
  if (gives_all) sizes_.become_idle();
  apply_sizes();
  // A heap that has filled up is about to fill again, and would only fault the pages back in.
  trim(gives_all || is_asked_for(cause));
  pause.collection.has_covered_old = true;
  end_pause(roots, pause, Collector::Full);
  collection_listener->after_full_collection(roots.threads);
  return kept_soft_references;
}

bool Plan::request_cycle(Thread& self, CollectionCause cause) {
  if (!is_concurrent() || !background_.start()) return false;
  if (cycle_) return true;
  stop_the_world(self, [&](const Roots& roots) {
    if (!cycle_) start_cycle(roots, cause);
  });
  return true;
}

bool Plan::run_cycle(Thread& self, CollectionCause cause) {
  if (!is_concurrent() || !background_.start()) return false;
  for (bool is_ours = false; !is_ours; await_cycle(self)) {
    stop_the_world(self, [&](const Roots& roots) {
      is_ours = !cycle_;
      if (is_ours) start_cycle(roots, cause);
    });
  }
  return true;
}

void Plan::await_cycle(Thread& self) {
  if (!cycle_ || !background_.start()) return;
  const uint32_t ended = ended_cycles_;
  const Stopped stopped(self);
  while (ended_cycles_ == ended) futex_wait(ended_cycles_, ended);
}

void Plan::shrink_when_idle(Thread& self) {
  if (!request_cycle(self, CollectionCause::Idle)) {
    return stop_the_world(self, [&](const Roots& roots) { collect_full(roots, CollectionCause::Idle); });
  }
  while (work_concurrently(self)) self.poll();
  for (bool has_more = true; has_more;) {
    stop_the_world(self, [&](const Roots& roots) {
      has_more = !cycle_ && tidy_when_idle(roots);
      if (has_more || cycle_) return;
      sizes_.become_idle();
      apply_sizes();
      trim(true);
    });
  }
}

Plan::Pause Plan::open_pause(const Roots& roots, uint64_t id, const char* name, std::optional<CollectionCause> cause) {
  if (flags.VerifyHeap) check_heap(*memory_, layout(), roots, "before a collection");
  collection_listener->collection_begins();
  if (is_observed(Notice::Pauses)) observer->pause(true);
  return {LoggedPause(id, name, cause),
          {Collector::Young, cause.value_or(CollectionCause::AllocationFailure), uptime_nanos(), 0, usage(), {}}};
}

Plan::Pause Plan::begin_pause(const Roots& roots, const char* name, CollectionCause cause) {
  return open_pause(roots, next_id_++, name, cause);
}

Plan::Pause Plan::begin_pause_of_cycle(const Roots& roots, const char* name) {
  return open_pause(roots, cycle_ ? cycle_->id : next_id_, name, std::nullopt);
}

void Plan::end_pause(const Roots& roots, Pause& pause, std::optional<Collector> collector) {
  publish_references();
  Collection& collection = pause.collection;
  collection.end = uptime_nanos();
  collection.after = usage();
  used_after_collection_ = collection.after.used();
  thrashing_.note_collection(collection.start, collection.end, is_crowded(0));
  if (collector) {
    collection.collector = *collector;
    log_spaces(pause);
    record_collection(collection);
  } else {
    ++policy_figures.cycle_pauses;
    policy_figures.cycle_pause_nanos += collection.end - collection.start;
  }
  pause.logged.end(collection);
  if (is_observed(Notice::Pauses)) observer->pause(false);
  if (flags.VerifyHeap) check_heap(*memory_, layout(), roots, "after a collection");
}

EvacuationResult Plan::evacuate_zones(const Roots& roots, const Pause& pause, EvacuationOrder order,
                                      bool promotes_all) {
  if (cycle_ && cycle_->marker) cycle_->marker->scan_survivors(worker_count(), [] { return false; });
  order.tenuring_threshold = promotes_all ? 0 : tenuring_threshold_;
  order.workers = worker_count();
  order.fails_promotions = is_every(flags.FailPromotionEvery, ++evacuations_);
  order.fails_copies = is_every(flags.FailEvacuationEvery, evacuations_);
  ReferenceProcessor references(soft_lifetime());
  EvacuationResult result = evacuate(*memory_, *this, gang_, roots, references, order);
  if (result.workers > 1) ++rare_paths.shared_evacuations;
  rare_paths.failed_copies += result.failed.size();
  if (algorithm() != Algorithm::Serial) {
    log(LogTag::GcTask, "GC({}) Using {} workers of {} for evacuation", pause.logged.id(), result.workers,
        order.workers);
  }
  return result;
}

// The lowest age at which the survivors so far fill half their space.
void Plan::choose_tenuring_threshold(const AgeTable& ages) {
  const size_t wanted = sizes_.young_sizes().survivor / 2;
  uint32_t age = 0;
  for (size_t total = 0; age < ages.size() && (total += ages[age]) <= wanted;) ++age;
  tenuring_threshold_ = std::min(age, static_cast<uint32_t>(flags.MaxTenuringThreshold));
  policy_figures.tenuring_threshold = tenuring_threshold_;
}

void Plan::heed_budget() {
  const size_t by_system = memory_->is_at_limit_of_system() ? committed_for_objects() : SIZE_MAX;
  if (!has_budget_) return sizes_.set_ceiling(by_system);
  const auto available = static_cast<size_t>(std::max<int64_t>(0, static_cast<int64_t>(touched()) + room_in_budget()));
  const size_t for_objects = available - available / kTablesPart;
  sizes_.set_ceiling(std::min(by_system, for_objects - std::min(for_objects / 4, overshoot())));
}

void Plan::begin_cycle(const Roots& roots, std::span<const Extent> survivors) {
  assert(!cycle_);
  cycle_.emplace(next_id_++, uptime_nanos(), old_used());
  Marker& marker = cycle_->marker.emplace(*memory_, gang_, worker_count(), soft_lifetime());
  marker.add_roots(roots);
  marker.add_survivors({survivors.begin(), survivors.end()});
  background_.wake();
}

void Plan::enter_phase(LogTag tag, const char* name) {
  end_phase();
  cycle_->phase.emplace(tag, cycle_->id, name);
}

void Plan::end_phase() {
  if (cycle_->phase) cycle_->phase->end();
  cycle_->phase.reset();
}

void Plan::clear_dead_weak_roots(const Roots& roots) const {
  roots.visit_weak([this](StoredRef& root) {
    if (!cycle_->marker->is_live(root)) root = nullptr;
  });
}

void Plan::end_marking() {
  cycle_->marker.reset();
  memory_->mark_limits.fill(range(), 0);
}

void Plan::end_cycle() {
  assert(cycle_);
  end_phase();
  if (cycle_->marker) end_marking();
  memory_->marks.discard(range().begin, range().end);
  cycle_.reset();
  ++ended_cycles_;
  futex_wake(ended_cycles_);
}

bool Plan::belongs_in_eden(size_t size, Placement placement) const {
  return placement == Placement::Young && fits_eden(size) &&
         (flags.PretenureSizeThreshold == 0 || size <= flags.PretenureSizeThreshold);
}

int64_t Plan::soft_lifetime() const {
  const auto free_mebibytes =
      static_cast<int64_t>((sizes_.ceiling() - std::min(sizes_.ceiling(), used_after_collection_)) / MiB);
  int64_t lifetime = 0;
  return __builtin_mul_overflow(free_mebibytes, flags.SoftRefLRUPolicyMSPerMB, &lifetime) ? INT64_MAX : lifetime;
}

bool Plan::is_crowded(size_t request) const { return ThrashWatch::is_crowded(old_used() + request, usable_size()); }

}  // namespace ijen::heap
