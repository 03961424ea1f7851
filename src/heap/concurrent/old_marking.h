// The concurrent collector's work on the old generation, from the end of the evacuation that has taken its snapshot
// until the regions to evacuate are chosen and have their remembered sets.
//
// The marking is G1's. What G1 does in its remark is done beside the program here, after two pauses that only make sure
// that the marking is complete and turn a barrier on. Classes are unloaded around the second.
#pragma once

#include "heap/collector/cycle.h"
#include "heap/concurrent/clearing.h"
#include "heap/concurrent/concurrent_spaces.h"
#include "heap/concurrent/report.h"

namespace ijen::heap {

class OldMarking {
 public:
  // `snapshot` is that evacuation's result.
  OldMarking(ConcurrentSpaces& spaces, HeapClient& client, Gang& gang, Cycle& cycle, Report& report,
             const EvacuationResult& snapshot);

  // Works until `should_stop`, or to the end of a phase.
  void work(const SafepointTurn& turn, int workers, FunctionRef<bool()> should_stop);
  // Before young objects move again.
  void prepare_for_evacuation(int workers);
  // Before a full collection.
  void abandon(const Roots& roots);

  bool is_done() const { return phase_ == Phase::Done; }
  // Whether old objects that are not marked are dead.
  bool is_sweeping() const { return phase_ == Phase::Sweeping; }
  // These two are known from then on.
  size_t live_bytes() const { return live_bytes_; }
  size_t used_before_sweep() const { return used_before_sweep_; }

 private:
  enum class Phase : uint8_t { Marking, MarkingFinalizable, Sweeping, Rebuilding, Done };

  // Traces until the threads have nothing more to report. False if it was stopped.
  bool catch_up(const SafepointTurn& turn, int workers, FunctionRef<bool()> should_stop);
  void mark_constants_of_live_code();
  // In a pause. False if the rest of the marking would take too long for one.
  bool complete_quickly(std::span<Thread* const> threads);
  void complete_and_unload(std::span<Thread* const> threads);

  // Each has a pause, and goes on to the next phase unless that finds the marking incomplete.
  void end_strong_marking(const SafepointTurn& turn);
  void end_marking(const SafepointTurn& turn);
  static void end_clearing(const SafepointTurn& turn);

  void choose_what_to_evacuate();

  ConcurrentSpaces& spaces_;
  HeapClient& client_;
  Gang& gang_;
  Cycle& cycle_;
  Report& report_;
  Phase phase_ = Phase::Marking;
  bool has_dead_classes_ = false;  // As catch_up() last found.
  size_t live_bytes_ = 0;
  size_t used_before_sweep_ = 0;
};

}  // namespace ijen::heap
