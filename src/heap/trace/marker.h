// Finding what lives without moving it: for full collections, and for concurrent cycles.
//
// It sets the mark of every word of each object that it reaches, and an object reaches its class's mirror. It leaves
// alone what Reservation::mark_limits rules out. It can stop and go on later, so long as nothing within them moves.
#pragma once

#include <span>

#include "heap/space/reservation.h"
#include "heap/trace/roots.h"
#include "heap/trace/work_pool.h"

namespace ijen::heap {

// Objects for which a mark stack had no room wait in the bitmap Reservation::overflow. This is the range of its words
// that may have bits.
struct Spill {
  size_t first = SIZE_MAX;
  size_t end = 0;

  bool is_empty() const { return first >= end; }
  void add(const Reservation& memory, Ref<> object) {
    const size_t word = MarkBitmap::word_of(object);
    memory.overflow.set_atomically(word, MarkBitmap::bit_of(object));
    add({word, word + 1});
  }
  void add(Spill other) { *this = {std::min(first, other.first), std::max(end, other.end)}; }
};

class Marker final : Tracer {
 public:
  // `workers` is the number for pauses, and the most for any call.
  Marker(Reservation& memory, Gang& gang, int workers, int64_t soft_lifetime);
  ~Marker();

  // These give it work.
  void add(Ref<> object);
  void add(Spill spill);
  void add_roots(const Roots& roots);
  // What the objects that fill each of the runs refer to. Their References count as strong. They are scanned by the
  // next trace(), or by scan_survivors() if they are to move first.
  void add_survivors(std::vector<Extent> runs) { survivors_ = std::move(runs); }
  bool scan_survivors(int workers, FunctionRef<bool()> should_stop);
  // What the marked objects refer to from the range's dirty cards, which it cleans. False if it was stopped.
  bool add_changes(const CardTable& changed, Extent range, int workers, FunctionRef<bool()> should_stop);

  // True if the work is done, and false if `should_stop`, which any worker may ask, said so first.
  bool trace(int workers, FunctionRef<bool()> should_stop);
  // At a safepoint: does all the work, settles References, and unloads dead classes.
  void finish(const Roots& roots);

  bool is_live(Ref<> object) const { return object && !memory_.is_unmarked(object); }
  // For a collector that takes the steps of finish() itself.
  ReferenceProcessor& references() { return references_; }
  Tracer& tracer() { return *this; }
  bool kept_soft_references() const { return references_.kept_soft_references(); }
  // Of the objects that it has marked.
  size_t live_bytes() const;

 private:
  class Worker;

  Worker& worker(int number);
  bool gather_work_for_first_worker();
  bool has_reached(StoredRef* slot) override { return is_live(barrier::load_raw(slot)); }
  void trace_from(std::span<StoredRef* const> slots) override;

  Reservation& memory_;
  Gang& gang_;
  WorkPool pool_;
  ReferenceProcessor references_;
  const size_t most_tasks_;  // On one stack.
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Extent> survivors_;
};

}  // namespace ijen::heap
