// One worker of an evacuation. It copies each collected object that it reaches, and updates the slot that led there.
//
// It goes depth first, so that an object's copy lies near those of its children. A task is a slot that refers to a
// collected zone.
//
// It cleans each dirty card as it scans it. Those that still hold a reference to a young object afterwards are dirtied
// again only when all workers are done, so the one that cleans a card races with nobody.
//
// In a concurrent evacuation the program may use a copy as soon as the original forwards to it, and may write any slot.
// So the copy is made before the original is claimed, and a slot is updated only if it still holds the original.
#pragma once

#include <vector>

#include "heap/trace/header_word.h"
#include "heap/trace/plab.h"
#include "heap/trace/work_pool.h"

namespace ijen::heap {

// What the workers share.
struct EvacuationContext {
  Reservation& memory;
  CopySpaces& spaces;
  ReferenceProcessor* references;  // Null in a concurrent evacuation.
  const EvacuationOrder& order;
  WorkPool pool;
};

class alignas(64) Copier {
 public:
  Copier(EvacuationContext& context, int number);

  // At the start of each run of the pool.
  void join() { is_shared_ = is_concurrent_ || context_.pool.is_shared(); }

  // These two give it work.
  void visit_root(StoredRef& root);
  void scan_cards(Extent part);

  // For a thread outside the pool: the object's new place. The work that follows from that is left for a worker.
  Ref<> copy_of(Ref<> object);
  void pass_work_to(TaskStack& tasks);

  // Does the work that it has; and then that of others, until none is left.
  [[gnu::flatten]] void drain();
  void drain_and_steal();

  // When no worker is at work any more.
  bool has_failed() const { return !result_.failed.empty(); }
  const EvacuationResult& finish();

 private:
  // After so many tasks' worth of work, it offers some to the others.
  void count_work(int tasks) { batch_left_ -= tasks; }
  bool is_batch_over() const { return batch_left_ < 0; }
  [[gnu::noinline]] void end_batch();

  void take_dirty_cards(Extent part);
  [[gnu::flatten]] void scan_card(size_t card);

  // Each pushes the slots that refer to collected objects.
  void scan(const Object& object, bool is_old);
  void scan_run(StoredRef* first, size_t count, bool is_old);
  [[gnu::noinline]] void scan_referent(Ref<> reference, bool is_old);
  void scan_slot(StoredRef* slot, bool is_held_by_old);

  void update(StoredRef* slot, bool is_held_by_old);
  // For an old object's slot that refers to that zone, which is not Old.
  void remember(const StoredRef* slot, Zone zone);

  // Each gives the object's new place.
  Ref<> evacuate(Ref<> object, Zone zone);
  [[gnu::noinline]] Ref<> keep_large(Ref<> object, Zone zone);
  [[gnu::noinline]] Ref<> keep_for_lack_of_room(Ref<> object, HeaderWord header);
  // False if another worker has been quicker; `header` is then what that has written.
  bool claim(const Object& object, HeaderWord& header, HeaderWord replacement) const;
  void count_copy(Zone from, uint32_t age, size_t size);

  EvacuationContext& context_;
  const int number_;
  const ChunkTable<Zone>::View zones_;
  const uint32_t tenuring_threshold_;
  const bool is_concurrent_;
  const CardTable& dirty_cards_;
  bool is_shared_;
  int batch_left_ = WorkPool::kBatch;
  TaskStack stack_;
  EvacuationResult result_;
  Plab survivors_;
  Plab old_;
  ObjectIndex::Batch promoted_;
  std::vector<uint32_t> cards_;        // Of the part that it is scanning.
  std::vector<uint32_t> young_cards_;  // To be dirtied again.
};

}  // namespace ijen::heap
