#include "heap/concurrent/concurrent_plan.h"

#include <algorithm>

#include "base/flags.h"
#include "base/os.h"

namespace ijen::heap {
namespace {

// The time of a marking of less is mostly fixed costs.
constexpr size_t kTellingSize = 16 * MiB;
// A marking might never end if each thread that wants a safepoint could cut it short at once.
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
  const bool is_major_asked_for = major_requests_.are_waiting();
  Intent intent{minor_requests_.are_waiting() ? minor_requests_.cause.load() : CollectionCause::AllocationRate};
  intent.finds_eden_full = spaces_.is_evacuation_due();
  if (is_collecting_old_generation()) return intent;
  if (is_major_asked_for) {
    // What is young when a marking begins counts as alive, so for a thorough one an evacuation comes first.
    intent.cause = major_requests_.cause;
    intent.promotes_all = leaves_no_survivors(intent.cause);
    intent.starts_marking = !intent.promotes_all || asked_before_promotion_.has_value();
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
  const uint64_t minor_asked = minor_requests_.asked;
  const uint64_t major_asked = major_requests_.asked;
  const Intent intent = choose_intent();
  check_heap_if_asked(turn, "before a collection");
  const std::optional<EvacuationResult> result = evacuate(turn, bar, intent);
  if (!result) return false;

  if (intent.starts_marking) {
    major_serves_ = std::exchange(asked_before_promotion_, std::nullopt).value_or(major_asked);
    begin_marking(intent.cause, *result);
  } else if (intent.promotes_all) {
    asked_before_promotion_ = major_asked;
  } else if (is_collecting_old_generation() && !marking_ && !has_mixed_evacuations_ahead()) {
    end_major_collection();
  }
  check_heap_if_asked(turn, "after a collection");
  minor_requests_.served = minor_asked;
  announce_progress();
  return true;
}

void ConcurrentPlan::begin_marking(CollectionCause cause, const EvacuationResult& snapshot) {
  major_->begin_old_generation(cause);
  cycle_.emplace(major_->id(), memory_, gang_, sizer_.soft_lifetime());
  marking_.emplace(spaces_, client(), gang_, *cycle_, *major_, snapshot);
  marking_nanos_ = marking_nanos_per_byte_ * static_cast<double>(used_at_start_ + 1);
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

  if (used_at_start_ > kTellingSize)
    marking_nanos_per_byte_ =
        static_cast<double>(uptime_nanos() - cycle_->start()) / static_cast<double>(used_at_start_);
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
  was_left_crowded_ = spaces_.has_no_room_for_copies();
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
  asked_before_promotion_.reset();
  was_left_crowded_ = spaces_.has_no_room_for_copies();
  is_woken_ = false;
  minor_requests_.served = minor_requests_.asked.load();
  major_requests_.served = major_serves_ = major_requests_.asked.load();
  announce_progress();
}

void ConcurrentPlan::check_heap_if_asked(const SafepointTurn& turn, const char* moment) {
  if (!flags.VerifyHeap) return;
  turn.stop_the_world("Verify", [&](std::span<Thread* const> threads) {
    check_heap(memory_, spaces_.layout(), {threads, client()}, moment);
  });
}

}  // namespace ijen::heap
