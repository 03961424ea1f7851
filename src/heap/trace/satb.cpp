#include "heap/trace/satb.h"

#include <algorithm>

#include "base/mutex.h"

namespace ijen::heap::satb {
namespace {

constexpr size_t kQueueLength = 1024;
// One shift of a long list overwrites all its elements, and the marker may be busy for seconds.
constexpr size_t kMostListed = 64 * kQueueLength;

constinit const Reservation* marked_memory = nullptr;
constinit Mutex<LockRank::Leaf> handed_mutex;
constinit Spill handed_spill;

std::vector<StoredRef>& handed_in() {
  static auto* const objects = new std::vector<StoredRef>;
  return *objects;
}

// Most entries are young or marked already.
void empty_queue(SatbQueue& queue) {
  StoredRef* const first = queue.end - kQueueLength;
  StoredRef* const kept = std::remove_if(first, queue.top, [](Ref<> object) {
    return !marked_memory->is_unmarked(object) || !marked_memory->objects.has(object);
  });
  queue.top = first;
  if (kept == first) return;
  const Locked locked(handed_mutex);
  if (handed_in().size() < kMostListed) {
    handed_in().insert(handed_in().end(), first, kept);
  } else {
    for (const Ref<> object : std::span(first, kept)) handed_spill.add(*marked_memory, object);
  }
}

class QueuingMarking final : public barrier::SatbMarking {
  void keep_alive(Ref<> object) override {
    SatbQueue& queue = Thread::current()->mutator.satb_queue;
    if (queue.end == nullptr) {
      queue.top = new StoredRef[kQueueLength];
      queue.end = queue.top + kQueueLength;
    } else if (queue.top == queue.end) {
      empty_queue(queue);
    }
    if (object) *queue.top++ = object;
  }
};
constinit QueuingMarking queuing_marking;

}  // namespace

void begin(const Reservation& memory, std::span<Thread* const> threads) {
  marked_memory = &memory;
  barrier::satb_marking = &queuing_marking;
  for (Thread* thread : threads) thread->mutator.is_marking = true;
}

void end(std::span<Thread* const> threads) {
  barrier::satb_marking = nullptr;
  for (Thread* thread : threads) {
    thread->mutator.is_marking = false;
    hand_in(*thread);
  }
}

void abandon(std::span<Thread* const> threads) {
  end(threads);
  handed_in() = std::vector<StoredRef>();
  handed_spill = {};
}

void hand_in(Thread& thread) {
  SatbQueue& queue = thread.mutator.satb_queue;
  if (queue.end == nullptr) return;
  empty_queue(queue);
  delete[] std::exchange(queue, {}).top;
}

bool feed(Marker& marker) {
  std::vector<StoredRef> objects;
  {
    const Locked locked(handed_mutex);
    objects.swap(handed_in());
    marker.add(std::exchange(handed_spill, {}));
  }
  for (const Ref<> object : objects) marker.add(object);
  return !objects.empty();
}

}  // namespace ijen::heap::satb
