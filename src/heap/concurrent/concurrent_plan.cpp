#include "heap/concurrent/concurrent_plan.h"

#include <algorithm>

#include "base/flags.h"
#include "base/os.h"
#include "heap/collector/tlabs.h"
#include "heap/trace/satb.h"

namespace ijen::heap {
namespace {

constexpr double kLeastEvacuationNanos = 1e6;
// What a marking takes for each byte of the old generation, until one has been timed.
constexpr double kFirstMarkingNanosPerByte = 2;
// After each evacuation a marking gets this share of that time, even if the next is due. Or it might never end.
constexpr double kShareOfMarking = 0.5;
// Nor would it if each thread that wants a safepoint could cut it short at once.
constexpr int64_t kShortestTurnNanos = 1'000'000;

}  // namespace

bool ConcurrentPlan::is_evacuation_wanted() const {
  if (minor_requests_.are_waiting()) return true;
  // With no region to copy to and none to free, it would do nothing.
  const bool is_of_use = spaces_.free_count() != 0 || spaces_.usage()[Pool::Eden].used != 0;
  if (spaces_.is_evacuation_due() && is_of_use) return true;
  return !marking_ && major_requests_.are_waiting();
}

bool ConcurrentPlan::work_concurrently(Thread& self) {
  CriticalBar bar;
  while (true) {
    {
      const SafepointTurn turn(self, SafepointTurn::Order::AfterThoseWaiting);
      if (marking_ && (!is_evacuation_wanted() || monotonic_nanos() < marking_may_go_on_until_)) {
        work_on_old_generation(turn);
        return true;
      }
      // A thread that finds one due after this look wakes us again.
      is_woken_ = false;
      if (!is_evacuation_wanted()) return false;
      if (try_to_evacuate(turn, bar)) return true;
    }
    bar.wait_for_open_regions(self);
  }
}

// While threads wait for it, the processors that they leave idle can work too.
int ConcurrentPlan::worker_count_for_now() {
  const int64_t slept = pacer_.slept_nanos();
  const bool has_paced = std::exchange(slept_before_, slept) != slept;
  const bool is_awaited = minor_requests_.are_waiting() ||
                          (major_requests_.are_waiting() && major_requests_.cause == CollectionCause::AllocationStall);
  return has_paced || is_awaited ? worker_count() : concurrent_worker_count();
}

ConcurrentPlan::Intent ConcurrentPlan::choose_intent() {
  const bool is_major_asked_for = major_requests_.are_waiting() && !marking_;
  Intent intent{minor_requests_.are_waiting() ? minor_requests_.cause.load() : CollectionCause::AllocationRate};
  if (is_major_asked_for && !spaces_.is_evacuation_due()) intent.cause = major_requests_.cause;
  if (is_collecting_old_generation()) return intent;
  if (is_major_asked_for) {
    // What is young when a marking begins counts as alive, so for a thorough one an evacuation comes first.
    intent.cause = major_requests_.cause;
    intent.promotes_all = leaves_no_survivors(intent.cause);
    intent.starts_marking = !intent.promotes_all || has_promoted_all_;
  } else {
    intent.starts_marking = spaces_.old_used() > spaces_.marking_threshold();
  }
  return intent;
}

Report ConcurrentPlan::begin_report(const Intent& intent) {
  if (!intent.promotes_all && !intent.starts_marking) return {spaces_, Report::Kind::Minor, take_id(), intent.cause};
  if (!major_) major_.emplace(spaces_, Report::Kind::Major, take_id(), intent.cause);
  return major_->begin_evacuation(intent.cause);
}

bool ConcurrentPlan::try_to_evacuate(const SafepointTurn& turn, CriticalBar& bar) {
  // A first look, which spares most of the pauses that would be in vain. Once the bar is down, none opens.
  if (CriticalBar::is_any_open()) return false;
  const uint64_t minor_serves = minor_requests_.asked;
  const uint64_t major_serves = major_requests_.asked;
  const Intent intent = choose_intent();
  const int workers = worker_count_for_now();
  if (marking_) marking_->prepare_for_evacuation(workers);
  sizer_.heed_budget();

  const std::span<const Candidates::Group> groups =
      candidates_.waiting().first(has_mixed_evacuations_ahead() ? model_.choose_groups(spaces_) : 0);
  EvacuationOrder order{.tenuring_threshold = intent.promotes_all ? 0 : sizer_.tenuring_threshold(),
                        .workers = workers,
                        .moves_old_objects = !groups.empty(),
                        .is_concurrent = true,
                        .lists_promoted = intent.starts_marking,
                        .skips_unmarked = marking_ && marking_->is_sweeping()};
  size_t group_cards = 0;
  for (const Candidates::Group& group : groups) {
    order.merged_groups |= group.bit;
    group_cards += group.cards;
  }
  stress().plant_failures(order);
  check_heap_if_asked(turn, "before a collection");

  Report report = begin_report(intent);
  if (!flip(turn, report, intent, order, groups)) return false;
  bar.lift();
  report.enter_phase(Step::Evacuate);
  if (flags.CollectEvery != 0) linger_for_stress(*Thread::current());
  update_shared_roots(intent, order.moves_old_objects);
  evacuation_->complete(turn, spaces_.parts_with_cards());
  const EvacuationResult result = finish_evacuation(turn, report);
  if (order.moves_old_objects) candidates_.remove(groups.size());
  resize_after(report, result, group_cards);
  report.end(order.moves_old_objects);
  sizer_.after_concurrent_work(report.collection());

  if (intent.starts_marking) {
    major_->begin_old_generation(intent.cause);
    cycle_.emplace(major_->id(), memory_, gang_, sizer_.soft_lifetime());
    marking_.emplace(spaces_, client(), gang_, *cycle_, *major_, result);
    marking_nanos_ = last_marking_nanos_ != 0 ? last_marking_nanos_
                                              : kFirstMarkingNanosPerByte * static_cast<double>(used_at_start_ + 1);
  }
  // Those who ask after the first of the two evacuations may have young objects that they want collected.
  if (intent.starts_marking ? !has_promoted_all_ : intent.promotes_all) major_serves_ = major_serves;
  has_promoted_all_ = intent.promotes_all && !intent.starts_marking;
  if (is_collecting_old_generation() && !marking_ && !has_mixed_evacuations_ahead()) end_major_collection();
  check_heap_if_asked(turn, "after a collection");
  minor_requests_.served = minor_serves;
  announce_progress();
  return true;
}

bool ConcurrentPlan::flip(const SafepointTurn& turn, Report& report, const Intent& intent, const EvacuationOrder& order,
                          std::span<const Candidates::Group> groups) {
  auto update = [&](StoredRef& root) {
    evacuation_->update_root(root);
    if (intent.starts_marking) barrier::take_hold(root);
  };
  auto in_pause = [&](std::span<Thread* const> /*threads*/) {
    if (CriticalBar::is_any_open()) return;
    if (intent.starts_marking) {
      used_at_start_ = spaces_.old_used();
      spaces_.begin_marking();
      satb::begin(memory_, {});
    }
    spaces_.flip(groups, intent.promotes_all);
    evacuation_.emplace(memory_, spaces_, gang_, order);
    // These two are read with no barrier.
    visit_pending_list(update);
    client().visit_recent_constants([&](StoredRef& constant) { evacuation_->update_root(constant); },
                                    [&](Ref<> object) { return memory_.zones[object] != Zone::Old; });
  };
  auto for_each_thread = [&](Thread& thread) {
    if (!evacuation_) return;
    take_tlab(thread.mutator);
    thread.mutator.follow_barriers();
    thread.visit_roots(update);
  };
  report.pause(turn, Step::Flip, in_pause, for_each_thread);
  if (evacuation_) ++flips_;
  return evacuation_.has_value();
}

// Weak ones count as strong, and only a marking clears them.
void ConcurrentPlan::update_shared_roots(const Intent& intent, bool is_mixed) {
  auto update = [&](StoredRef& root) { evacuation_->update_root(root); };
  strong_roots().visit([&](StoredRef& root) {
    update(root);
    if (intent.starts_marking) barrier::take_hold(barrier::load_raw(&root));
  });
  weak_roots().visit(update);
  if (is_mixed) return client().visit_weak_tables(update);
  client().visit_young_weak_tables(update, [&](Ref<> object) { return is_young(memory_.zones[object]); });
}

EvacuationResult ConcurrentPlan::finish_evacuation(const SafepointTurn& turn, Report& report) {
  EvacuationResult result;
  if (evacuation_->has_failed()) {
    // The bit that says that an object stays shares a byte with its lock, which is released by a plain store.
    log(LogTag::GcTask, "GC({}) To-space exhausted", report.id());
    report.pause(
        turn, Step::EndFailedEvacuation, [&](std::span<Thread* const> /*threads*/) { result = evacuation_->finish(); },
        [](Thread& /*thread*/) {});
  } else {
    result = evacuation_->finish();
  }
  report.enter_phase(Step::FreeOriginals);
  evacuation_.reset();
  spaces_.free_originals(result);
  return result;
}

void ConcurrentPlan::resize_after(const Report& report, const EvacuationResult& result, size_t group_cards) {
  const Collection& collection = report.collection();
  const int64_t now = uptime_nanos();
  const auto nanos = static_cast<double>(now - collection.start);
  evacuation_nanos_ = std::max({nanos, evacuation_nanos_ * 0.75, kLeastEvacuationNanos});
  marking_may_go_on_until_ = monotonic_nanos() + static_cast<int64_t>(nanos * kShareOfMarking);
  const size_t young = collection.before[Pool::Eden].used + collection.before[Pool::Survivor].used;
  surviving_share_ = static_cast<double>(result.young_bytes) / static_cast<double>(young + 1);

  sizer_.heed_budget();
  model_.learn(now - collection.start, result, group_cards);
  if (finds_eden_full(collection.cause)) {
    const Survival survival{collection.before[Pool::Survivor].used, result.aged_bytes, result.young_bytes};
    spaces_.sizes().after_young_collection(now - model_.young_nanos(), now, spaces_.old_used(), survival);
  }
  spaces_.apply_sizes();
  spaces_.trim(false);
  sizer_.choose_tenuring_threshold(result.ages);
}

void ConcurrentPlan::work_on_old_generation(const SafepointTurn& turn) {
  auto should_stop = [&, gives_way_at = monotonic_nanos() + kShortestTurnNanos] {
    if (SafepointTurn::is_awaited() && monotonic_nanos() >= gives_way_at) return true;
    return (spaces_.is_evacuation_due() || minor_requests_.are_waiting()) &&
           monotonic_nanos() >= marking_may_go_on_until_ && is_evacuation_wanted();
  };
  const bool was_sweeping = marking_->is_sweeping();
  marking_->work(turn, worker_count_for_now(), should_stop);
  if (was_sweeping) {
    spaces_.apply_sizes();
    announce_progress();
  }
  if (!marking_->is_done()) return;

  last_marking_nanos_ = static_cast<double>(uptime_nanos() - cycle_->start());
  spaces_.sizes().after_concurrent_cycle(cycle_->start(), uptime_nanos(), marking_->live_bytes(), used_at_start_,
                                         std::max(marking_->used_before_sweep(), spaces_.old_used()));
  marking_.reset();
  marking_nanos_ = 0;
  end_cycle();
  if (has_mixed_evacuations_ahead()) {
    major_->enter_phase(Step::Evacuate);
  } else {
    end_major_collection();
  }
  announce_progress();
}

void ConcurrentPlan::end_major_collection() {
  const CollectionCause cause = major_->collection().cause;
  if (cause == CollectionCause::Idle) {
    sizer_.become_idle();
  } else {
    spaces_.apply_sizes();
    spaces_.trim(is_asked_for(cause));
  }
  major_->end(/*has_covered_old=*/true);
  sizer_.after_concurrent_work(major_->collection());
  major_.reset();
  was_left_crowded_ = was_left_crowded_ && sizer_.is_crowded(0);
  major_requests_.served = major_serves_;
}

void ConcurrentPlan::shrink(Thread& self) {
  const std::optional<uint64_t> number = ask(major_requests_, CollectionCause::Idle);
  while (number && major_requests_.served < *number) work_concurrently(self);
}

void ConcurrentPlan::abandon_cycle(const Roots& roots, CollectionCause /*cause*/) {
  marking_->abandon(roots);
  marking_.reset();
  marking_nanos_ = 0;
  end_cycle();
}

void ConcurrentPlan::after_full_collection() {
  major_.reset();
  has_promoted_all_ = false;
  was_left_crowded_ = sizer_.is_crowded(0);
  is_woken_ = false;
  minor_requests_.served = minor_requests_.asked.load();
  major_requests_.served = major_serves_ = major_requests_.asked.load();
  announce_progress();
}

void ConcurrentPlan::check_heap_if_asked(const SafepointTurn& turn, const char* moment) {
  // Dead objects may refer to what has been freed already.
  if (!flags.VerifyHeap || (marking_ && marking_->is_sweeping())) return;
  turn.stop_the_world("Verify", [&](std::span<Thread* const> threads) {
    check_heap(memory_, spaces_.layout(), {threads, client()}, moment);
  });
}

// Leaves the originals to the program's load barriers for a while.
void ConcurrentPlan::linger_for_stress(Thread& self) {
  constexpr int64_t kLongestNanos = 3'000'000, kNanosBetweenLooks = 50'000;
  const uint64_t asked = minor_requests_.asked;
  announce_progress();
  const int64_t deadline = monotonic_nanos() + kLongestNanos;
  const Stopped stopped(self);
  while (minor_requests_.asked == asked && !SafepointTurn::is_awaited() && monotonic_nanos() < deadline)
    Parker().park(monotonic_nanos() + kNanosBetweenLooks);
}

}  // namespace ijen::heap
