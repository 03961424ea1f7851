#include "heap/cms/cms_plan.h"

#include <algorithm>

#include "base/flags.h"
#include "base/os.h"
#include "base/spare_memory.h"
#include "thread/safepoint.h"

namespace ijen::heap {
namespace {

// A remark that has not finished in this part of MaxGCPauseMillis lets the program go on, and is tried again. Each try
// has longer, so one succeeds.
constexpr double kRemarkPartOfPause = 0.2, kRemarkGrowth = 1.15;

bool is_past(int64_t deadline) { return deadline != kForever && monotonic_nanos() > deadline; }

}  // namespace

CmsPlan::CmsPlan(CmsSpaces& spaces, HeapClient& client)
    : GenerationalPlan(spaces, client),
      spaces_(spaces),
      changed_(spaces.old_addresses().begin, spaces.sizes().limits().max) {
  if (!changed_.is_mapped()) exit_for_lack_of_memory("the table of changed cards");
}

Claim CmsPlan::await_room(Thread& self, size_t size, Placement placement) {
  if (!cycle_ || spaces_.belongs_in_eden(size, placement)) return {};
  background().await_cycle(self);
  return spaces_.claim(size, placement);
}

Claim CmsPlan::collect_partly(const Roots& roots, size_t size, Placement placement) {
  if (spaces_.belongs_in_eden(size, placement)) return GenerationalPlan::collect_partly(roots, size, placement);
  // Only a cycle makes room in the old generation. The object cannot wait for that, so the generation grows.
  if (cycle_) return spaces_.claim_by_growing(size);
  if (!try_to_start_cycle(roots, CollectionCause::CmsInitialMark)) return {};
  const Claim claimed = spaces_.claim_by_growing(size);
  *spaces_.used_at_start_of_cycle += claimed.size;
  return claimed;
}

bool CmsPlan::collect_young(const Roots& roots, CollectionCause cause) {
  if (spaces_.is_old_full()) return false;
  const bool is_marking = cycle_ && cycle_->is_marking();
  const std::optional<std::vector<Extent>> survivors = scavenge(roots, cause, is_marking ? &changed_ : nullptr);
  if (!survivors) return false;
  if (!cycle_ && spaces_.old_used() > spaces_.marking_threshold()) mark_initially(roots, *survivors);
  return true;
}

void CmsPlan::start_cycle(const Roots& roots, CollectionCause cause) {
  if (try_to_start_cycle(roots, cause)) {
    counted_.cause = cause;
  } else {
    collect_full(roots, cause);
  }
}

bool CmsPlan::try_to_start_cycle(const Roots& roots, CollectionCause cause) {
  if (spaces_.is_old_full()) return false;
  const std::optional<std::vector<Extent>> survivors = scavenge(roots, cause, nullptr);
  if (survivors) mark_initially(roots, *survivors);
  return survivors.has_value();
}

void CmsPlan::mark_initially(const Roots& roots, std::span<const Extent> survivors) {
  Pause pause = begin_pause_of_cycle(roots, "Initial Mark");
  log(LogTag::GcMarking, "GC({}) CMS-initial-mark: {}K({}K)", pause.id(), spaces_.old_used() / KiB,
      pause.collection.before[Pool::Tenured].committed / KiB);
  memory_.mark_limits.fill(spaces_.old_addresses(), UINT32_MAX);
  spaces_.used_at_start_of_cycle = spaces_.old_used();
  begin_cycle(roots, survivors);
  remark_nanos_ = static_cast<double>(flags.MaxGCPauseMillis) * 1e6 * kRemarkPartOfPause;
  precleaning_deadline_ = kForever;
  end_pause(roots, pause, std::nullopt);

  counted_ = pause.collection;
  counted_.cause = CollectionCause::CmsRemark;
  begin_phase(Phase::Marking);
}

void CmsPlan::begin_phase(Phase phase) {
  phase_ = phase;
  precleaned_ = spaces_.old_extent().begin;
  auto enter = [this](const char* name, const char* name_in_old_logs) {
    cycle_->enter_phase(LogTag::Gc, name);
    log(LogTag::GcMarking, "GC({}) CMS-concurrent-{}-start", cycle_->id(), name_in_old_logs);
  };
  switch (phase) {
    case Phase::Marking: enter("Mark", "mark"); break;
    case Phase::Precleaning: enter("Preclean", "preclean"); break;
    case Phase::Sweeping: enter("Sweep", "sweep"); break;
  }
}

bool CmsPlan::work_concurrently(Thread& self) {
  if (!cycle_) return false;
  switch (phase_) {
    case Phase::Marking: mark_concurrently(self); break;
    case Phase::Precleaning: preclean_concurrently(self); break;
    case Phase::Sweeping: sweep_concurrently(self); break;
  }
  return true;
}

void CmsPlan::mark_concurrently(Thread& self) {
  const bool is_done = cycle_->marker().trace(concurrent_worker_count(), [&] { return is_safepoint_wanted(self); });
  if (is_done) begin_phase(Phase::Precleaning);
}

void CmsPlan::preclean_concurrently(Thread& self) {
  const bool is_done = preclean([&] { return is_safepoint_wanted(self) || is_past(precleaning_deadline_); });
  if (!is_done && !is_past(precleaning_deadline_)) return;
  stop_the_world(self, [this, id = cycle_->id()](const Roots& roots) {
    if (is_still_in(id)) remark(roots);
  });
}

bool CmsPlan::preclean(FunctionRef<bool()> should_stop) {
  Marker& marker = cycle_->marker();
  while (marker.trace(concurrent_worker_count(), should_stop) && !should_stop()) {
    if (precleaned_ >= spaces_.old_extent().end) return true;
    marker.add_changes(changed_, {precleaned_, precleaned_ + Extent::kPartSize}, 1, never_stop);
    precleaned_ += Extent::kPartSize;
  }
  return false;
}

void CmsPlan::remark(const Roots& roots) {
  cycle_->end_phase();
  // Eden cannot be parsed, and most of it is dead. So it is collected first, and only the survivors are scanned.
  const CollectionCause cause = leaves_no_survivors(counted_.cause) ? counted_.cause : CollectionCause::CmsRemark;
  std::optional<std::vector<Extent>> survivors = scavenge(roots, cause, &changed_);
  if (!survivors) {
    collect_full(roots, CollectionCause::AllocationFailure);
    return;
  }

  Pause pause = begin_pause_of_cycle(roots, "Remark");
  log(LogTag::GcMarking, "GC({}) CMS-remark: {}K({}K)", cycle_->id(), spaces_.old_used() / KiB,
      pause.collection.before[Pool::Tenured].committed / KiB);
  const bool is_complete = finish_marking(roots, std::move(*survivors));
  if (is_complete) {
    const Extent old = spaces_.old_extent();
    live_at_remark_ = cycle_->marker().live_bytes();
    cycle_->end_marking();
    changed_.discard(old.begin, old.end);
    used_at_remark_ = spaces_.begin_sweep(gang_, live_at_remark_);
  }
  end_pause(roots, pause, std::nullopt);
  counted_.start -= pause.collection.end - pause.collection.start;
  begin_phase(is_complete ? Phase::Sweeping : Phase::Precleaning);
}

bool CmsPlan::finish_marking(const Roots& roots, std::vector<Extent> survivors) {
  constexpr double kMostNanos = 1e18;  // It must fit an integer.
  Marker& marker = cycle_->marker();
  const Extent old = spaces_.old_extent();
  memory_.cards.for_each_dirty(old, [this](size_t card) { changed_[card] = barrier::kDirtyCard; });
  marker.add_roots(roots);
  marker.add_survivors(std::move(survivors));

  const auto allowed = static_cast<int64_t>(std::min(remark_nanos_, kMostNanos));
  remark_nanos_ *= kRemarkGrowth;
  auto is_late = [deadline = monotonic_nanos() + allowed] { return is_past(deadline); };
  if (!marker.add_changes(changed_, old, worker_count(), is_late)) {
    // A program that changes cards faster than they are precleaned gets only a short turn.
    precleaning_deadline_ = monotonic_nanos() + allowed / 2;
    return false;
  }
  precleaning_deadline_ = kForever;
  if (!marker.trace(worker_count(), is_late)) return false;
  marker.finish(roots);
  cycle_->clear_dead_weak_roots(roots);
  return true;
}

void CmsPlan::sweep_concurrently(Thread& self) {
  do {
    if (is_safepoint_wanted(self)) return;
  } while (spaces_.sweep_part());
  at_safepoint(self, "CMS_Concurrent", [this, id = cycle_->id()](std::span<Thread* const> /*threads*/) {
    if (is_still_in(id)) reset();
  });
}

void CmsPlan::reset() {
  cycle_->enter_phase(LogTag::Gc, "Reset");
  log(LogTag::GcMarking, "GC({}) CMS-concurrent-reset-start", cycle_->id());
  spaces_.sizes().after_concurrent_cycle(cycle_->start(), uptime_nanos(), live_at_remark_,
                                         *spaces_.used_at_start_of_cycle, used_at_remark_);
  spaces_.apply_sizes();
  // Where a live object pins the top, the young generation gets the pages of the gaps.
  spaces_.trim(spaces_.is_top_past_limit());
  count_and_end_cycle();
}

void CmsPlan::abandon_cycle(const Roots& /*roots*/, CollectionCause cause) {
  log(LogTag::Gc, "GC({}) Concurrent Mode {}", cycle_->id(),
      cause == CollectionCause::AllocationFailure ? "Failure" : "Interrupted");
  changed_.discard(spaces_.old_addresses().begin, spaces_.old_addresses().end);
  spaces_.abandon_sweep();
  count_and_end_cycle();
}

void CmsPlan::count_and_end_cycle() {
  const int64_t now = uptime_nanos();
  record_collection({.collector = Collector::Full,
                     .cause = counted_.cause,
                     .start = now - (counted_.end - counted_.start),
                     .end = now,
                     .before = counted_.before,
                     .after = spaces_.usage(),
                     .non_heap_before = sample_usage(spaces_.usage()),
                     .has_covered_old = phase_ == Phase::Sweeping});
  spaces_.used_at_start_of_cycle.reset();
  end_cycle();
}

// What little lives may pin most of the pages, and compacting that is quick.
bool CmsPlan::tidy_when_idle(const Roots& roots) {
  constexpr size_t kQuicklyCompacted = 64 * MiB;
  const size_t used = spaces_.old_used();
  if (used < kQuicklyCompacted && used < spaces_.old_extent().size() / 2) collect_full(roots, CollectionCause::Idle);
  return false;
}

}  // namespace ijen::heap
