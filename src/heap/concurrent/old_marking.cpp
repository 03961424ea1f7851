#include "heap/concurrent/old_marking.h"

#include "base/os.h"
#include "heap/trace/satb.h"
#include "object/observer.h"

namespace ijen::heap {
namespace {

constexpr int64_t kLongestTraceInPause = 200'000;  // In nanoseconds.

constexpr auto follow_barriers = [](Thread& thread) { thread.mutator.follow_barriers(); };

}  // namespace

OldMarking::OldMarking(ConcurrentSpaces& spaces, HeapClient& client, Gang& gang, Cycle& cycle, Report& report,
                       const EvacuationResult& snapshot)
    : spaces_(spaces), client_(client), gang_(gang), cycle_(cycle), report_(report) {
  report_.enter_phase(Step::Mark);
  // The roots have gone to the SATB queues. All that was young at the flip is a root too.
  Marker& marker = cycle_.marker();
  std::vector<Extent> were_young = snapshot.survivors;
  were_young.insert(were_young.end(), snapshot.promoted.begin(), snapshot.promoted.end());
  for (const Ref<> object : snapshot.failed)
    were_young.push_back({address_of(object), address_of(object) + object->size()});
  marker.add_survivors(std::move(were_young));
  for (const Ref<> object : snapshot.large) {
    if (is_young(spaces_.memory().zones[object])) continue;  // It holds no references.
    spaces_.mark_too(object);
    marker.add(object);
  }
  client_.visit_permanent_classes([&](StoredRef& mirror) { marker.add(mirror); });
}

void OldMarking::prepare_for_evacuation(int workers) {
  if (phase_ == Phase::Marking) cycle_.marker().scan_survivors(workers, never_stop);
}

void OldMarking::work(const SafepointTurn& turn, int workers, FunctionRef<bool()> should_stop) {
  switch (phase_) {
    case Phase::Marking:
      if (catch_up(turn, workers, should_stop)) end_strong_marking(turn);
      break;
    case Phase::MarkingFinalizable:
      if (catch_up(turn, workers, should_stop)) end_marking(turn);
      break;
    case Phase::Sweeping:
      if (spaces_.sweep(should_stop)) choose_what_to_evacuate();
      break;
    case Phase::Rebuilding:
      if (spaces_.candidates().rebuild(gang_, workers, should_stop)) phase_ = Phase::Done;
      break;
    case Phase::Done: break;
  }
}

bool OldMarking::catch_up(const SafepointTurn& turn, int workers, FunctionRef<bool()> should_stop) {
  Marker& marker = cycle_.marker();
  auto trace_all = [&] {
    do {
      if (!marker.trace(workers, should_stop)) return false;
    } while (satb::feed(marker));
    return true;
  };
  if (!trace_all()) return false;
  turn.handshake_all([](Thread& thread) { satb::hand_in(thread); });
  if (!trace_all()) return false;

  // Marks are only ever added, so if no class is dead now, none will be.
  has_dead_classes_ = client_.has_dead_classes([&](Ref<> object) { return marker.is_live(object); });
  mark_constants_of_live_code();
  if (!trace_all()) return false;
  if (!has_dead_classes_) return true;
  const bool may_end =
      phase_ == Phase::Marking || client_.prepare_unloading([&](Ref<> object) { return marker.is_live(object); }, turn);
  // A thread can get hold of a class that the snapshot lacks, as the optimizer does from a profile. This spares the
  // pause the threads that do not run again before it.
  turn.handshake_all([](Thread& thread) {
    thread.visit_roots([](StoredRef& root) { barrier::take_hold(root); });
    satb::hand_in(thread);
  });
  satb::hand_in(*Thread::current());
  if (!trace_all() || !may_end) return false;
  // Code that named a class which has now turned out to live may have run.
  mark_constants_of_live_code();
  return trace_all();
}

void OldMarking::mark_constants_of_live_code() {
  Marker& marker = cycle_.marker();
  client_.visit_constants_of_live_code([&](Ref<> object) { return !has_dead_classes_ || marker.is_live(object); },
                                       [&](StoredRef& object) { marker.add(object); });
}

bool OldMarking::complete_quickly(std::span<Thread* const> threads) {
  Marker& marker = cycle_.marker();
  for (Thread* thread : threads) {
    if (has_dead_classes_ && !thread->is_resting()) thread->visit_roots([&](StoredRef& root) { marker.add(root); });
    satb::hand_in(*thread);
  }
  satb::feed(marker);
  const int64_t deadline = monotonic_nanos() + kLongestTraceInPause;
  return marker.trace(1, [deadline] { return monotonic_nanos() > deadline; });
}

void OldMarking::complete_and_unload(std::span<Thread* const> threads) {
  Marker& marker = cycle_.marker();
  Roots{threads, client_}.visit_part(0, [&](StoredRef& root) { marker.add(root); });
  marker.trace(worker_count(), never_stop);
  mark_constants_of_live_code();
  marker.trace(worker_count(), never_stop);
  satb::end({});
  client_.unload_classes([&](Ref<> object) { return marker.is_live(object); });
  client_.visit_constants([&](StoredRef& object) {
    if (!marker.is_live(object)) object = nullptr;
  });
}

void OldMarking::end_strong_marking(const SafepointTurn& turn) {
  WeakClearing clearing(spaces_.memory(), WeakClearing::Stage::SoftAndWeak);
  auto in_pause = [&](std::span<Thread* const> threads) {
    if (complete_quickly(threads)) barrier::clearing = &clearing;
  };
  report_.pause(turn, Step::EndMarking, in_pause, follow_barriers);
  if (barrier::clearing == nullptr) return report_.enter_phase(Step::MarkAgain);

  report_.enter_phase(Step::ClearReferences);
  Marker& marker = cycle_.marker();
  marker.references().clear_soft_and_weak(marker.tracer());
  end_clearing(turn);
  report_.enter_phase(Step::Mark);
  marker.references().queue_finalizable(marker.tracer(), [&](StoredRef* slot) { marker.add(barrier::load_raw(slot)); });
  phase_ = Phase::MarkingFinalizable;
}

void OldMarking::end_marking(const SafepointTurn& turn) {
  WeakClearing clearing(spaces_.memory(), WeakClearing::Stage::Phantom);
  Marker& marker = cycle_.marker();
  const auto is_marked = [&](Ref<> object) { return marker.is_live(object); };
  const FunctionRef<bool(Ref<>)> is_alive = is_marked;
  bool has_begun_unloading = false;
  auto in_pause = [&](std::span<Thread* const> threads) {
    if (!complete_quickly(threads)) return;
    has_begun_unloading = client_.try_to_begin_unloading(is_alive);
    if (!has_begun_unloading && has_dead_classes_) complete_and_unload(threads);
    satb::end({});
    barrier::clearing = &clearing;
  };
  report_.pause(turn, Step::EndMarking, in_pause, follow_barriers);
  if (barrier::clearing == nullptr) return report_.enter_phase(Step::MarkAgain);

  // The turn lasts until these are cleared, so no walk of the heap finds a dead object through them.
  report_.enter_phase(Step::ClearReferences);
  if (has_begun_unloading) client_.finish_unloading(is_alive, turn);
  marker.references().clear_phantom(marker.tracer());
  auto clear = [&](StoredRef& place) { clearing.clear_if_dead(&place); };
  weak_roots().visit(clear);
  client_.visit_weak_tables(clear);
  end_clearing(turn);
  // Agents hear of freed objects at the end of a pause.
  if (is_observed(Notice::Pauses))
    report_.pause(
        turn, Step::TellAgents, [](std::span<Thread* const> /*threads*/) {}, follow_barriers);

  report_.enter_phase(Step::Sweep);
  live_bytes_ = marker.live_bytes();
  used_before_sweep_ = spaces_.old_used();
  spaces_.begin_sweep();
  phase_ = Phase::Sweeping;
}

void OldMarking::end_clearing(const SafepointTurn& turn) {
  barrier::clearing = nullptr;
  turn.handshake_all(follow_barriers);
  publish_references();
}

void OldMarking::choose_what_to_evacuate() {
  live_bytes_ += spaces_.bytes_after_large_objects();
  cycle_.end_marking();
  // No pause depends on the size of a group.
  spaces_.choose_candidates(SIZE_MAX);
  const ChunkTable<Zone>::View zones = spaces_.memory().zones.view();
  client_.find_constants_that_may_move([&](Ref<> object) { return zones[object] != Zone::Old; });
  if (!spaces_.candidates().waiting().empty()) report_.enter_phase(Step::RebuildRememberedSets);
  phase_ = Phase::Rebuilding;
}

void OldMarking::abandon(const Roots& roots) {
  // The index must have no object whose class has gone.
  spaces_.sweep(never_stop);
  satb::abandon(roots.threads);
}

}  // namespace ijen::heap
