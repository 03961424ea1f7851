#include "heap/collector/cms.h"

#include "base/flags.h"
#include "base/os.h"
#include "base/spare_memory.h"
#include "heap/reports/listener.h"
#include "thread/safepoint.h"

namespace ijen::heap {
namespace {

// A remark that has not finished in this part of MaxGCPauseMillis lets the program go on, and is tried again. Each try
// has longer, so one succeeds.
constexpr double kRemarkPartOfPause = 0.2, kRemarkGrowth = 1.15;

bool is_past(int64_t deadline) { return deadline != kForever && monotonic_nanos() > deadline; }

}  // namespace

CmsPlan::CmsPlan(std::unique_ptr<Reservation> memory, const HeapLimits& limits, HeapClient& client)
    : GenerationalPlan(std::move(memory), limits, client), changed_(spaces_.old.begin(), limits.max) {
  if (!changed_.is_mapped()) exit_for_lack_of_memory("the table of changed cards");
}

Claim CmsPlan::claim_old(size_t least, size_t wanted, size_t limit) {
  const Locked locked(mutex_);
  if (used_ + least > limit) return {};
  Extent gap = gaps_.take(least, wanted);
  while (gap.is_empty() && sweep_part()) gap = gaps_.take(least, wanted);
  const Claim claimed = !gap.is_empty() ? Claim{gap.begin, gap.size(), gap.size()}
                                        : spaces_.old.claim(least, wanted, std::max(limit, old_limit()));
  used_ += claimed.size;
  discarded_ -= std::min<size_t>(discarded_, gap.size());
  return claimed;
}

bool CmsPlan::give_back(Destination destination, Extent unused) {
  if (destination == Destination::Survivors) return GenerationalPlan::give_back(destination, unused);
  const Locked locked(mutex_);
  if (!gaps_.add(unused)) return false;
  used_ -= unused.size();
  return true;
}

size_t CmsPlan::threshold() const {
  const size_t by_flag = old_limit() / 100 * flags.CMSInitiatingOccupancyFraction;
  return flags.UseCMSInitiatingOccupancyOnly ? by_flag : std::min(by_flag, sizes_.marking_threshold());
}

// Large objects can come faster than any cycle, and must not blow the heap up to its limit.
size_t CmsPlan::old_allowance() const {
  if (cycle_) return std::min(old_limit(), 2 * std::max(sizes_.old_capacity(), cycle_->old_used));
  return std::min(old_limit(), std::max(threshold(), used_at_pause_ + MiB));
}

void CmsPlan::apply_sizes() {
  GenerationalPlan::apply_sizes();
  used_at_pause_ = used_;
}

Claim CmsPlan::collect_partly(const Roots& roots, size_t size, Placement placement) {
  if (belongs_in_eden(size, placement)) return GenerationalPlan::collect_partly(roots, size, placement);
  if (cycle_) return claim_by_growing(size);
  if (!try_to_start_cycle(roots, CollectionCause::CmsInitialMark)) return {};
  const Claim claimed = claim_by_growing(size);
  cycle_->old_used += claimed.size;
  return claimed;
}

bool CmsPlan::try_to_start_cycle(const Roots& roots, CollectionCause cause) {
  const std::optional<std::vector<Extent>> survivors = is_old_full() ? std::nullopt : scavenge(roots, cause, nullptr);
  if (!survivors || is_old_full()) return false;
  mark_initially(roots, *survivors);
  return true;
}

bool CmsPlan::collect_young(const Roots& roots, CollectionCause cause) {
  if (is_old_full()) return false;
  const std::optional<std::vector<Extent>> survivors = scavenge(roots, cause, is_marking() ? &changed_ : nullptr);
  if (!survivors || is_old_full()) return false;
  if (!cycle_ && used_ > threshold()) mark_initially(roots, *survivors);
  return true;
}

void CmsPlan::start_cycle(const Roots& roots, CollectionCause cause) {
  if (!try_to_start_cycle(roots, cause)) return collect_full(roots, cause);
  counted_.cause = cause;
}

void CmsPlan::begin_phase(Phase phase) {
  constexpr const char* kNames[][2] = {{"Mark", "mark"}, {"Preclean", "preclean"}, {"Sweep", "sweep"}};
  phase_ = phase;
  precleaned_ = spaces_.old.begin();
  enter_phase(LogTag::Gc, kNames[static_cast<int>(phase)][0]);
  log(LogTag::GcMarking, "GC({}) CMS-concurrent-{}-start", cycle_->id, kNames[static_cast<int>(phase)][1]);
}

void CmsPlan::mark_initially(const Roots& roots, std::span<const Extent> survivors) {
  Pause pause = begin_pause_of_cycle(roots, "Initial Mark");
  log(LogTag::GcMarking, "GC({}) CMS-initial-mark: {}K({}K)", pause.logged.id(), used_ / KiB,
      pause.collection.before[Pool::Tenured].committed / KiB);
  memory_->mark_limits.fill({spaces_.old.begin(), spaces_.old.reserved_end()}, UINT32_MAX);
  begin_cycle(roots, survivors);
  remark_nanos_ = static_cast<double>(flags.MaxGCPauseMillis) * 1e6 * kRemarkPartOfPause;
  precleaning_deadline_ = kForever;
  end_pause(roots, pause, std::nullopt);
  counted_ = pause.collection;
  counted_.cause = CollectionCause::CmsRemark;
  begin_phase(Phase::Marking);
}

bool CmsPlan::work_concurrently(Thread& self) {
  if (!cycle_) return false;
  auto should_stop = [&] { return is_safepoint_wanted(self); };
  // Another thread's pause may come first, and end the cycle.
  auto is_same_cycle = [this, id = cycle_->id] { return cycle_ && cycle_->id == id; };

  switch (phase_) {
    case Phase::Marking:
      if (!cycle_->marker->trace(static_cast<int>(flags.ConcGCThreads), should_stop)) break;
      begin_phase(Phase::Precleaning);
      break;
    case Phase::Precleaning:
      if (!preclean([&] { return should_stop() || is_past(precleaning_deadline_); }) && !is_past(precleaning_deadline_))
        break;
      stop_the_world(self, [&](const Roots& roots) {
        if (is_same_cycle()) remark(roots);
      });
      break;
    case Phase::Sweeping:
      while (!should_stop()) {
        if (const Locked locked(mutex_); sweep_part()) continue;
        at_safepoint(self, [&](std::span<Thread* const> /*threads*/) {
          if (is_same_cycle()) reset();
        });
        break;
      }
      break;
  }
  return true;
}

bool CmsPlan::preclean(FunctionRef<bool()> should_stop) {
  while (cycle_->marker->trace(static_cast<int>(flags.ConcGCThreads), should_stop) && !should_stop()) {
    if (precleaned_ >= spaces_.old.top()) return true;
    cycle_->marker->add_changes(changed_, {precleaned_, precleaned_ + Extent::kPartSize}, 1, [] { return false; });
    precleaned_ += Extent::kPartSize;
  }
  return false;
}

void CmsPlan::remark(const Roots& roots) {
  end_phase();
  // Eden cannot be parsed, and most of it is dead.
  const std::optional<std::vector<Extent>> survivors =
      scavenge(roots, leaves_no_survivors(counted_.cause) ? counted_.cause : CollectionCause::CmsRemark, &changed_);
  if (!survivors || is_old_full()) return collect_full(roots, CollectionCause::AllocationFailure);

  Pause pause = begin_pause_of_cycle(roots, "Remark");
  log(LogTag::GcMarking, "GC({}) CMS-remark: {}K({}K)", cycle_->id, used_ / KiB,
      pause.collection.before[Pool::Tenured].committed / KiB);
  Marker& marker = *cycle_->marker;
  const Extent old = spaces_.old.extent();
  memory_->cards.for_each_dirty(old, [this](size_t card) { changed_[card] = barrier::kDirtyCard; });
  marker.add_roots(roots);
  marker.add_survivors(*survivors);
  const auto allowed = static_cast<int64_t>(std::min(remark_nanos_, 1e18));
  remark_nanos_ *= kRemarkGrowth;
  auto is_late = [deadline = monotonic_nanos() + allowed] { return is_past(deadline); };
  const bool has_all_changes = marker.add_changes(changed_, old, worker_count(), is_late);
  const bool is_complete = has_all_changes && marker.trace(worker_count(), is_late);
  if (is_complete) {
    marker.finish(roots);
    clear_dead_weak_roots(roots);
    forget_dead_objects();
  }
  end_pause(roots, pause, std::nullopt);
  counted_.start -= pause.collection.end - pause.collection.start;
  // A program that changes cards faster than they are precleaned gets only a short turn.
  precleaning_deadline_ = has_all_changes ? kForever : monotonic_nanos() + allowed / 2;
  begin_phase(is_complete ? Phase::Sweeping : Phase::Precleaning);
}

// Their classes may be gone, so no scan of a card may meet them. The sweep finds the old gaps again, joined to the new.
void CmsPlan::forget_dead_objects() {
  const Extent old = spaces_.old.extent();
  gang_.for_each(worker_count(), old.part_count(),
                 [&](size_t part, int /*worker*/) { memory_->objects.keep_marked(memory_->marks, old.part(part)); });
  live_at_remark_ = cycle_->marker->live_bytes();
  used_at_remark_ = used_.exchange(live_at_remark_);
  end_marking();
  changed_.discard(old.begin, old.end);
  gaps_.clear();
  unswept_ = old;
  // Free memory at the end goes back to the top, where it can be given to the system.
  while (unswept_.end != old.begin && !memory_->marks.is_marked(object_at(unswept_.end - kObjectAlignment))) {
    const size_t block = block_of(unswept_.end - 1);
    unswept_.end = start_of_block(block) + std::bit_width(memory_->marks[block]) * kObjectAlignment;
  }
  spaces_.old.set_top(unswept_.end);
  discarded_ = std::min<size_t>(discarded_, unswept_.size() - live_at_remark_);
}

// With the mutex. False if all is swept.
bool CmsPlan::sweep_part() {
  if (unswept_.is_empty()) return false;
  const MarkBitmap& marks = memory_->marks;
  for (uint8_t* const end = unswept_.part(0).end; unswept_.begin < end;) {
    uint8_t* const begin = marks.next_unmarked(unswept_.begin, end);
    unswept_.begin = marks.next_marked(begin, unswept_.end);
    if (flags.CollectEvery != 0) poison(begin, unswept_.begin);
    gaps_.add({begin, unswept_.begin});
  }
  return true;
}

void CmsPlan::reset() {
  enter_phase(LogTag::Gc, "Reset");
  log(LogTag::GcMarking, "GC({}) CMS-concurrent-reset-start", cycle_->id);
  sizes_.after_concurrent_cycle(cycle_->start, uptime_nanos(), live_at_remark_, cycle_->old_used, used_at_remark_);
  apply_sizes();
  // Where a live object pins the top, the young generation gets the pages of the gaps.
  trim(spaces_.old.used() > old_limit());
  count_cycle();
  end_cycle();
}

void CmsPlan::count_cycle() {
  collection_listener->collection_begins();
  const int64_t now = uptime_nanos();
  record_collection({Collector::Full, counted_.cause, now - (counted_.end - counted_.start), now, counted_.before,
                     usage(), phase_ == Phase::Sweeping});
}

void CmsPlan::abandon_cycle(const Roots& /*roots*/, CollectionCause cause) {
  log(LogTag::Gc, "GC({}) Concurrent Mode {}", cycle_->id,
      cause == CollectionCause::AllocationFailure ? "Failure" : "Interrupted");
  changed_.discard(spaces_.old.begin(), spaces_.old.reserved_end());
  unswept_ = {};
  count_cycle();
  end_cycle();
}

void CmsPlan::compact_heap(const Roots& roots) {
  GenerationalPlan::compact_heap(roots);
  gaps_.clear();
  used_ = spaces_.old.used();
  discarded_ = 0;
}

// What little lives may pin most of the pages, and compacting that is quick.
bool CmsPlan::tidy_when_idle(const Roots& roots) {
  constexpr size_t kQuicklyCompacted = 64 * MiB;
  if (used_ < kQuicklyCompacted && used_ < spaces_.old.used() / 2) collect_full(roots, CollectionCause::Idle);
  return false;
}

void CmsPlan::trim(bool all) {
  GenerationalPlan::trim(all);
  if (!all) return;
  discarded_ = 0;
  gaps_.for_each([this](Extent gap) {
    if (gap.size() < 4 * kPageSize) return;
    discard_pages(gap.begin, gap.size());
    discarded_ += gap.size() - 2 * kPageSize;
  });
}

}  // namespace ijen::heap
