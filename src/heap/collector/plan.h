// The order of a collection. Each collector is a plan that says when to evacuate, to mark and to compact.
//
// Those three are written once, in trace/. A plan leaves the rest to others too: the layout to its Spaces, the sizes
// and the budget to a Sizer, logs and counts to a Pause, and the waiting for concurrent work to the Background.
#pragma once

#include <optional>

#include "heap/collector/background.h"
#include "heap/collector/cycle.h"
#include "heap/collector/pause.h"
#include "heap/collector/sizer.h"
#include "heap/collector/stress.h"

namespace ijen::heap {

class Plan {
 public:
  virtual ~Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  HeapClient& client() const { return client_; }
  Sizer& sizer() { return sizer_; }
  Stress& stress() { return stress_; }
  Background& background() { return background_; }

  // Stops the other threads where objects may move, and takes their TLABs. No safepoint follows `work`.
  void stop_the_world(Thread& self, FunctionRef<void(const Roots&)> work) const;
  // Begins such a stop, for a caller that has reached the moving safepoint itself.
  Roots take_tlabs(std::span<Thread* const> threads) const;

  // What a running thread asks for, outside any stop.

  // Of the whole heap. The references that it clears are pending when it returns.
  virtual void collect(Thread& self, CollectionCause cause);
  // False if the plan has no concurrent cycles, or the system no thread for them.
  virtual bool request_cycle(Thread& self, CollectionCause cause) { return background_.request_cycle(self, cause); }
  // After a claim has failed: tries again, if waiting for concurrent work is better than stopping the world.
  virtual Claim await_room(Thread& /*self*/, size_t /*size*/, Placement /*placement*/) { return {}; }
  // Before each claim of a thread that may reach a safepoint.
  virtual void will_claim(Thread& /*self*/) {}
  virtual void collect_for_stress(Thread& self);
  // For the background thread, when the program has become idle.
  virtual void shrink(Thread& self) { background_.shrink_heap(self); }

  // Collections, which are for a stop of the world.

  // Collects ever more thoroughly until there is room for the object. An empty claim means OutOfMemoryError.
  Claim collect_and_claim(const Roots& roots, size_t size, Placement placement);
  // False if only a full collection can follow.
  virtual bool collect_young(const Roots& roots, CollectionCause cause) = 0;
  void collect_full(const Roots& roots, CollectionCause cause);

  // Concurrent cycles, for the plans that have them.

  virtual bool is_concurrent() const { return false; }
  bool is_in_cycle() const { return cycle_.has_value(); }
  // At a stop, while no cycle is under way.
  virtual void start_cycle(const Roots& /*roots*/, CollectionCause /*cause*/) {}
  // For the background thread: works until a safepoint is asked for. False if there is nothing to do.
  virtual bool work_concurrently(Thread& /*self*/) { return false; }
  // When it should be called again at the latest, as a monotonic_nanos().
  virtual int64_t time_of_next_work() const { return kForever; }
  // At a stop, after the cycle of an idle program. True if another call would free more.
  virtual bool tidy_when_idle(const Roots& /*roots*/) { return false; }

 protected:
  Plan(Spaces& spaces, HeapClient& client);

  // A collection short of a full one, and a claim if it has made room.
  virtual Claim collect_partly(const Roots& roots, size_t size, Placement placement) = 0;
  // Before a full collection.
  virtual void abandon_cycle(const Roots& /*roots*/, CollectionCause /*cause*/) {}
  virtual void after_full_collection() {}
  virtual CollectionCause cause_of_last_resort() const { return CollectionCause::AllocationFailure; }
  virtual int full_collection_workers() const { return worker_count(); }

  // The steps that plans are made of.

  uint64_t take_id() { return next_id_++; }
  Pause begin_pause(const Roots& roots, const char* name, CollectionCause cause);
  Pause begin_pause_of_cycle(const Roots& roots, const char* name);
  void end_pause(const Roots& roots, Pause& pause, std::optional<Collector> collector);
  // The caller has set the zones. This fills in the part of the order that is the same for all plans.
  EvacuationResult evacuate_zones(const Roots& roots, const Pause& pause, EvacuationOrder order, bool promotes_all);
  static YoungWork young_work_in(const Collection& collection, const EvacuationResult& result);
  // After a young collection. The cycle's marker then has the roots and the survivors to start from.
  void begin_cycle(const Roots& roots, std::span<const Extent> survivors);
  void end_cycle();

  Reservation& memory_;
  Sizer sizer_;
  Gang gang_;
  std::optional<Cycle> cycle_;

 private:
  // Leaves room for `request` bytes if it can. Gives whether it kept any soft reference.
  bool mark_and_compact(const Roots& roots, CollectionCause cause, size_t request, int64_t soft_lifetime);
  // Gives whether it kept any soft reference.
  bool mark_everything(const Roots& roots, int64_t soft_lifetime);

  Spaces& all_spaces_;
  HeapClient& client_;
  Stress stress_;
  uint64_t next_id_ = 0;  // The log numbers collections and cycles together.
  bool was_evacuation_long_ = false;
  int64_t shared_nanos_before_pause_ = 0;
  Background background_;
};

}  // namespace ijen::heap
