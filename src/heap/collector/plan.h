// What all collectors have in common. Each is a plan: it lays out spaces, and says when to evacuate, mark and compact.
#pragma once

#include "heap/collector/background.h"
#include "heap/policy/placement.h"
#include "heap/policy/thrashing.h"
#include "heap/reports/gc_log.h"
#include "heap/trace/checker.h"
#include "heap/trace/evacuation.h"
#include "heap/trace/marker.h"

namespace ijen::heap {

void empty_buffer(Thread& thread);

class Plan : protected CopySpaces {
 public:
  virtual ~Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  // Any running thread may call these. None collects.
  virtual Claim claim_buffer(size_t least, size_t wanted) = 0;
  virtual Claim claim(size_t size, Placement placement) = 0;
  // For a thread that cannot collect: takes what the heap's limit allows.
  virtual Claim claim_by_growing(size_t size) = 0;
  bool belongs_in_eden(size_t size, Placement placement) const;
  virtual HeapUsage usage() const = 0;
  // The bytes that may be resident.
  virtual size_t touched() const = 0;
  // Whether a claim that has failed does better to wait for the cycle that is under way than to stop the world.
  virtual bool should_await_cycle(size_t /*size*/, Placement /*placement*/) const { return false; }
  bool has_budget() const { return has_budget_; }
  bool is_held_by_budget() const { return sizes_.ceiling() < sizes_.limits().max; }
  Extent range() const { return memory_->range; }
  Reservation& memory() const { return *memory_; }
  HeapClient& client() const { return client_; }
  Background& background() { return background_; }

  // See heap::take_image_part(). `size` includes any gap after the objects.
  void take_old_objects(Extent objects, size_t size);

  // Stops the other threads where objects may move, and takes their buffers. No safepoint follows `work`.
  void stop_the_world(Thread& self, FunctionRef<void(const Roots&)> work) const;
  // These are for such a stop. The first begins one, at a moving safepoint.
  Roots take_buffers(std::span<Thread* const> threads) const;
  // To the budget as it is now.
  void resize();
  Claim collect_and_claim(const Roots& roots, size_t size, Placement placement);
  void collect_full(const Roots& roots, CollectionCause cause);
  void collect_for_stress(const Roots& roots);

  // These are for a running thread outside a stop.
  // Starts a concurrent cycle, unless one is under way. False if the plan has none, or no thread for them.
  bool request_cycle(Thread& self, CollectionCause cause);
  // Waits for the end of one that starts after the call.
  bool run_cycle(Thread& self, CollectionCause cause);
  // Waits for the end of the one that is under way.
  void await_cycle(Thread& self);
  // For the background thread: works until a safepoint is asked for. False if there is nothing to do.
  virtual bool work_concurrently(Thread& /*self*/) { return false; }
  void shrink_when_idle(Thread& self);

 protected:
  // What CMS and G1 keep while they mark and tidy up.
  struct Cycle {
    Cycle(uint64_t number, int64_t now, size_t used) : id(number), start(now), old_used(used) {}

    uint64_t id;
    int64_t start;
    size_t old_used;  // At the start.
    std::optional<Marker> marker;
    std::optional<LoggedPhase> phase;
  };

  struct Pause {
    LoggedPause logged;
    Collection collection;
  };

  Plan(std::unique_ptr<Reservation> memory, const HeapLimits& limits, HeapClient& client);

  virtual bool fits_eden(size_t size) const = 0;
  // A collection short of a full one, and a claim if it has made room. Nothing asks for a full one.
  virtual Claim collect_partly(const Roots& roots, size_t size, Placement placement) = 0;
  // False if only a full collection can follow.
  virtual bool collect_young(const Roots& roots, CollectionCause cause) = 0;
  // After a marking: moves all objects to the old generation, with no gaps.
  virtual void compact_heap(const Roots& roots) = 0;
  virtual size_t old_used() const = 0;
  virtual void apply_sizes() = 0;
  // Gives back the free pages, but for those that the sizes say will soon be needed unless `all` is set.
  virtual void trim(bool all) = 0;
  // What the heap can hold with the memory that it has committed.
  virtual size_t committed_for_objects() const { return memory_->committed(); }
  // How far a collection can take the pages in use past the sizes.
  virtual size_t overshoot() const { return 0; }
  // What old_used() can reach.
  virtual size_t usable_size() const { return sizes_.ceiling(); }
  virtual CollectionCause cause_of_last_resort() const { return CollectionCause::AllocationFailure; }
  virtual HeapLayout layout() const = 0;
  virtual void log_spaces(const Pause& pause) = 0;
  virtual int full_collection_workers() const { return worker_count(); }

  virtual bool is_concurrent() const { return false; }
  virtual void start_cycle(const Roots& /*roots*/, CollectionCause /*cause*/) {}
  // Before a full collection.
  virtual void abandon_cycle(const Roots& /*roots*/, CollectionCause /*cause*/) {}
  // After a cycle. True if another call would free more.
  virtual bool tidy_when_idle(const Roots& /*roots*/) { return false; }

  Pause begin_pause(const Roots& roots, const char* name, CollectionCause cause);
  Pause begin_pause_of_cycle(const Roots& roots, const char* name);
  // Without a collector, the beans do not count it.
  void end_pause(const Roots& roots, Pause& pause, std::optional<Collector> collector);
  // Fills in the order's part that is the same for all plans.
  EvacuationResult evacuate_zones(const Roots& roots, const Pause& pause, EvacuationOrder order, bool promotes_all);
  static Survival survival_in(const Pause& pause, const EvacuationResult& result) {
    return {pause.collection.before[Pool::Survivor].used, result.aged_bytes, result.young_bytes};
  }
  void choose_tenuring_threshold(const AgeTable& ages);
  void heed_budget();

  // After a young collection. The marker then has the roots, and the survivors.
  void begin_cycle(const Roots& roots, std::span<const Extent> survivors);
  void enter_phase(LogTag tag, const char* name);
  void end_phase();
  // After Marker::finish.
  void clear_dead_weak_roots(const Roots& roots) const;
  void end_marking();
  void end_cycle();
  // For the background thread.
  static bool is_safepoint_wanted(const Thread& self) {
    return (self.requests.load(std::memory_order_relaxed) & Thread::kSafepoint) != 0;
  }

  const std::unique_ptr<Reservation> memory_;
  SizePolicy sizes_;
  Gang gang_;
  std::optional<Cycle> cycle_;
  uint64_t next_id_ = 0;

 private:
  // Leaves room for `request` bytes if it can. Gives whether it kept any soft reference.
  bool mark_and_compact(const Roots& roots, CollectionCause cause, size_t request, int64_t soft_lifetime);
  Pause open_pause(const Roots& roots, uint64_t id, const char* name, std::optional<CollectionCause> cause);
  int64_t soft_lifetime() const;
  bool is_crowded(size_t request) const;

  HeapClient& client_;
  const bool has_budget_;
  uint32_t tenuring_threshold_;
  size_t used_after_collection_ = 0;
  ThrashWatch thrashing_;
  uint64_t evacuations_ = 0;
  uint64_t stress_collections_ = 0;
  std::atomic<uint32_t> ended_cycles_ = 0;
  Background background_{*this};
};

}  // namespace ijen::heap
