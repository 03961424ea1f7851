// The Java heap, as the rest of the VM sees it.
#pragma once

#include <optional>
#include <string>

#include "heap/cause.h"
#include "object/object.h"
#include "thread/thread.h"

namespace ijen {

// What the heap needs of the layers above it. All but give_back_native_memory() are called at a safepoint.
class HeapClient {
 public:
  // The mirrors of classes that cannot be unloaded. They are shown for marking alone; visit_class_references() updates
  // them. Mirrors are old, so a young collection needs neither.
  virtual void visit_permanent_classes(RefVisitor mark) = 0;
  // Once a marking knows what lives, and before anything moves. Dead objects are not looked at again.
  virtual void unload_classes(FunctionRef<bool(Ref<>)> is_alive) = 0;
  // Where old objects move: each living Class's `mirror` and `constants`, exactly once.
  virtual void visit_class_references(RefVisitor update) = 0;
  // Weak places besides weak_roots(), exactly once. `update` makes a dead one null.
  virtual void visit_weak_tables(RefVisitor update) = 0;
  // The same, where only young objects move or die. It may skip a place that has once been found not to be young.
  virtual void visit_young_weak_tables(RefVisitor update, FunctionRef<bool(Ref<>)> is_young) = 0;
  // At the end of a snapshot's marking: the weak constants of code that may have run, which reads them with no barrier.
  virtual void visit_constants_of_live_code(FunctionRef<bool(Ref<>)> is_alive, RefVisitor mark) = 0;
  // On the heap's own thread, when the process has become idle.
  virtual void give_back_native_memory(Thread& thread) = 0;

 protected:
  ~HeapClient() = default;
};

enum class Placement : uint8_t { Young, Tenured };

namespace heap {

// Sizes the heap from the flags, reserves it and sets barrier::card_base. Gives a message if it cannot.
std::optional<std::string> initialize(HeapClient& client);
// Until this is called, as the first classes are made, the heap grows and never collects.
void allow_collections();
// Gives all its memory back, so that it can be initialized again. No thread may have a buffer.
void release();

// Zeroed memory for one object, past the thread's buffer: it may refill the buffer, collect and grow the heap. Null if
// the heap is full. The caller sets the class and any length before its next safepoint. `size` is aligned.
void* allocate_slow(Thread& thread, size_t size, Placement placement);

inline void* allocate(Thread& thread, size_t size) {
  if (thread.may_collect) checks::may_reach_safepoint();
  AllocationBuffer& buffer = thread.buffer;
  if (size > static_cast<size_t>(buffer.end - buffer.top)) [[unlikely]] {
    return allocate_slow(thread, size, Placement::Young);
  }
  return std::exchange(buffer.top, buffer.top + size);
}

// The boot image's objects lie at the heap's start, in parts that each fill at most a megabyte from its beginning. They
// are old objects like any others. The heap must be empty, and the caller writes a part before it hands that over.
inline constexpr size_t kImagePartSize = 1 * MiB;
bool can_take_image(const uint8_t* start, size_t size);
void take_image_part(std::span<uint8_t> objects, bool is_last);

// Before a thread leaves the list.
void retire_buffer(Thread& thread);

// A full collection, or with ExplicitGCInvokesConcurrent a whole concurrent cycle. The references that it clears are
// pending when it returns. For MetaspaceFull and MemoryBudget it clears all soft ones, and for the second it gives back
// every page that it can.
void collect(Thread& thread, CollectionCause cause);
// Only starts a concurrent cycle, if the collector has them.
void collect_soon(Thread& thread, CollectionCause cause);

// At a safepoint: each object that the program can reach, once.
void for_each_reachable(std::span<Thread* const> threads, FunctionRef<void(Ref<>)> visit);

// JNI critical regions, which nest: no object moves while a thread is in one. Entering is a safepoint.
void enter_critical(Thread& thread);
void leave_critical(Thread& thread);

// References that wait for the Reference Handler, linked through `discovered`.
Ref<> take_pending_references();
bool has_pending_references();
void wait_for_pending_references(Thread& thread);

// In bytes, as Runtime reports them.
size_t used();
size_t committed();
size_t maximum();
// Whether the budget of the whole process leaves the heap less than that.
bool is_held_by_budget();
int64_t nanos_since_full_collection();

}  // namespace heap
}  // namespace ijen
