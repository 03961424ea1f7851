// An evacuation that goes on while the program runs, after Baker: one pass, with no marking before it and no updating
// after it.
//
// A short pause, the *flip*, chooses what is to move. From then on no thread holds an original: its roots are updated
// before it goes on, and the load barrier gives it copies. So originals never change, and what the program stores or
// allocates needs no look. A thread that loads a reference to an object that has no copy yet makes the copy itself. It
// leaves the copy's slots to the collector's workers, which do all the rest as they would in a pause.
#pragma once

#include <memory>
#include <vector>

#include "heap/trace/copier.h"
#include "thread/safepoint.h"

namespace ijen::heap {

// A thread's own Copier. Only the taking of its work ever contends for the mutex.
struct Helper {
  explicit Helper(EvacuationContext& context) : copier(context, 0) {}

  Mutex<LockRank::Copying> mutex;
  Copier copier;
  bool has_copied = false;  // Since its work was last taken.
};

class ConcurrentEvacuation final : barrier::Evacuating {
 public:
  // In the flip, once the zones are set. It turns the load barrier on, and each thread must then follow that.
  ConcurrentEvacuation(Reservation& memory, CopySpaces& spaces, Gang& gang, const EvacuationOrder& order);
  ~ConcurrentEvacuation() = default;

  // For any running thread. Other threads may be using the root.
  void update_root(StoredRef& root);

  // After all roots: does the rest, with the cards of those parts of the old generation. It turns the barrier off.
  void complete(const SafepointTurn& turn, std::span<const Extent> old_parts);
  // After that. If some objects have found no room, it must be in a pause.
  bool has_failed() const;
  EvacuationResult finish();

 private:
  Ref<> copy_of(Ref<> object) override;
  Helper& helper_of(Thread& thread);
  // False if no helper has copied anything since the last call.
  bool take_work_of_helpers();
  void work(std::span<const Extent> old_parts);

  const EvacuationOrder order_;
  EvacuationContext context_;
  std::vector<std::unique_ptr<Copier>> workers_;
  Mutex<LockRank::CopyingThreads> helpers_mutex_;
  std::vector<std::unique_ptr<Helper>> helpers_;  // They outlast their threads.
};

}  // namespace ijen::heap
