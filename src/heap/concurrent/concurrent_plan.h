// The concurrent collector, which -XX:+UseZGC and -XX:+UseShenandoahGC select. It is G1 without its long pauses.
//
// A *minor* collection evacuates the young regions while the program runs; see trace/concurrent_evacuation.h. A *major*
// one starts with such an evacuation, marks the old generation, and has later evacuations take the emptiest old regions
// along. The background thread does all of it, and breaks off a marking whenever an evacuation is due. The program's
// threads only ask and, if they must, wait. A full collection in a pause is the last resort.
#pragma once

#include <optional>

#include "heap/collector/critical.h"
#include "heap/collector/plan.h"
#include "heap/concurrent/old_marking.h"
#include "heap/concurrent/pacer.h"
#include "heap/g1/pause_model.h"
#include "heap/trace/concurrent_evacuation.h"

namespace ijen::heap {

class ConcurrentPlan final : public Plan {
 public:
  ConcurrentPlan(ConcurrentSpaces& spaces, HeapClient& client)
      : Plan(spaces, client), spaces_(spaces), candidates_(spaces.candidates()) {}

  // concurrent_requests.cpp has these, which the program's threads call.
  void collect(Thread& self, CollectionCause cause) override;
  bool request_cycle(Thread& self, CollectionCause cause) override;
  Claim await_room(Thread& self, size_t size, Placement placement) override;
  void will_claim(Thread& self) override;
  void collect_for_stress(Thread& self) override;

  void shrink(Thread& self) override;
  bool collect_young(const Roots& /*roots*/, CollectionCause /*cause*/) override { return false; }
  bool is_concurrent() const override { return true; }
  bool work_concurrently(Thread& self) override;

 private:
  // Threads ask by drawing a number. Work that begins serves all who have asked by then.
  struct Requests {
    std::atomic<uint64_t> asked = 0;
    std::atomic<uint64_t> served = 0;
    std::atomic<CollectionCause> cause = CollectionCause::AllocationRate;

    bool are_waiting() const { return asked > served; }
  };

  // What the next evacuation is to do.
  struct Intent {
    CollectionCause cause;
    bool finds_eden_full = false;
    bool promotes_all = false;
    bool starts_marking = false;
  };

  Claim collect_partly(const Roots& /*roots*/, size_t /*size*/, Placement /*placement*/) override { return {}; }
  void abandon_cycle(const Roots& roots, CollectionCause cause) override;
  void after_full_collection() override;

  // Gives the number, or nothing if the system has no thread for the collector.
  std::optional<uint64_t> ask(Requests& requests, CollectionCause cause);
  // Until that number is served, or `is_satisfied` says so after some progress.
  void await(Thread& self, const Requests& requests, uint64_t number, FunctionRef<bool()> is_satisfied);
  Claim await_room_after(Thread& self, Requests& requests, size_t size, Placement placement);
  double cost_of_allocating(size_t size) const;
  void announce_progress();

  // The background thread's work. It has the turn for each step, so no full collection comes in the middle of one.
  bool is_evacuation_wanted() const;
  bool has_mixed_evacuations_ahead() const { return !cycle_ && !candidates_.waiting().empty(); }
  bool is_collecting_old_generation() const { return major_ && major_->has_reached_old_generation(); }
  Report begin_report(const Intent& intent);
  Intent choose_intent();
  int worker_count_for_now();
  // False if a critical region is open.
  bool try_to_evacuate(const SafepointTurn& turn, CriticalBar& bar);
  void begin_marking(CollectionCause cause, const EvacuationResult& snapshot);
  void work_on_old_generation(const SafepointTurn& turn);
  void end_major_collection();
  void check_heap_if_asked(const SafepointTurn& turn, const char* moment);

  // concurrent_evacuating.cpp has these. The first two give nothing if the flip finds a critical region open.
  std::optional<EvacuationResult> evacuate(const SafepointTurn& turn, CriticalBar& bar, const Intent& intent);
  bool flip(const SafepointTurn& turn, Report& report, const Intent& intent, const EvacuationOrder& order,
            std::span<const Candidates::Group> groups);
  void update_shared_roots(const Intent& intent, bool is_mixed);
  EvacuationResult finish_evacuation(const SafepointTurn& turn, Report& report);
  void resize_after(const Report& report, const Intent& intent, const EvacuationResult& result, size_t group_cards);
  void linger_for_stress(Thread& self);

  ConcurrentSpaces& spaces_;
  Candidates& candidates_;
  PauseModel model_;

  Requests minor_requests_, major_requests_;
  std::atomic<uint32_t> progress_ = 0;  // Waiting threads sleep until it changes.
  std::atomic<uint32_t> flips_ = 0;
  std::atomic<bool> is_woken_ = false;          // Since the last flip.
  std::atomic<bool> was_left_crowded_ = false;  // By the last major or full collection.

  Pacer pacer_;
  std::atomic<double> evacuation_nanos_ = 0;  // What the last few have taken.
  std::atomic<double> marking_nanos_ = 0;     // 0 unless one is under way.
  double marking_nanos_per_byte_ = 2;         // Of the old generation. It is a guess until one has been timed.
  int64_t slept_before_ = 0;

  std::optional<ConcurrentEvacuation> evacuation_;
  std::optional<OldMarking> marking_;
  int64_t marking_may_go_on_until_ = 0;
  std::optional<Report> major_;
  uint64_t major_serves_ = 0;  // The last request that it serves.
  // Between the two evacuations that start a thorough one. Whoever asks later may have young objects to be collected.
  std::optional<uint64_t> asked_before_promotion_;
  size_t used_at_start_ = 0;
};

}  // namespace ijen::heap
