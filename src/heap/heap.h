// The Java heap, as the rest of the VM sees it.
#pragma once

#include <optional>
#include <string>

#include "heap/collector/critical.h"
#include "heap/policy/cause.h"
#include "heap/policy/placement.h"
#include "heap/reports/statistics.h"
#include "heap/space/extent.h"
#include "heap/trace/client.h"
#include "heap/trace/pending_references.h"
#include "object/object.h"
#include "thread/thread.h"

namespace ijen {

namespace heap {

// Sizes the heap from the flags, reserves it and sets barrier::card_base. Gives a message if it cannot.
std::optional<std::string> initialize(HeapClient& client);
// Until this is called, as the first classes are made, the heap grows and never collects.
void allow_collections();
// Gives all its memory back, so that it can be initialized again. No thread may have a TLAB.
void release();

// Zeroed memory for one object, past the thread's TLAB: it may refill the TLAB, collect and grow the heap. Null if
// the heap is full. The caller sets the class and any length before its next safepoint. `size` is aligned.
void* allocate_slow(Thread& thread, size_t size, Placement placement);

// The same, outside any TLAB, for a caller that does the zeroing itself. It zeroes the header before its next
// safepoint.
Claim allocate_unzeroed(Thread& thread, size_t size, Placement placement);

inline void* allocate(Thread& thread, size_t size) {
  if (thread.mutator.may_collect) checks::may_reach_safepoint();
  Tlab& tlab = thread.mutator.tlab;
  if (size > static_cast<size_t>(tlab.end - tlab.top)) [[unlikely]] {
    return allocate_slow(thread, size, Placement::Young);
  }
  return std::exchange(tlab.top, tlab.top + size);
}

// The boot image's objects lie at the heap's start, in parts that each fill at most a megabyte from its beginning. They
// are old objects like any others. The heap must be empty, and the caller writes a part before it hands that over.
inline constexpr size_t kImagePartSize = 1 * MiB;
bool can_take_image(const uint8_t* start, size_t size);
void take_image_part(std::span<uint8_t> objects, bool is_last);

// Before a thread leaves the list.
void retire_tlab(Thread& thread);

// A full collection, or with ExplicitGCInvokesConcurrent a whole concurrent cycle. The references that it clears are
// pending when it returns. For MetaspaceFull and MemoryBudget it clears all soft ones, and for the second it gives back
// every page that it can.
void collect(Thread& thread, CollectionCause cause);
// Only starts a concurrent cycle, if the collector has them.
void collect_soon(Thread& thread, CollectionCause cause);

// At a safepoint: each object that the program can reach, once.
void for_each_reachable(std::span<Thread* const> threads, FunctionRef<void(Ref<>)> visit);

HeapUsage current_usage();
// In bytes, as Runtime reports them.
size_t used();
size_t committed();
size_t maximum();
// Whether the budget of the whole process leaves the heap less than that.
bool is_held_by_budget();

}  // namespace heap
}  // namespace ijen
