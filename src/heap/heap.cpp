// The way from a failed allocation to memory: a new buffer, room in a space, or a collection.
#include "heap/heap.h"

#include "base/flags.h"
#include "base/log.h"
#include "heap/collector/serial.h"
#include "heap/critical.h"

namespace ijen::heap {
namespace {

// A buffer is zeroed as it is handed out, so even the largest is still in the first-level cache when it is used.
constexpr size_t kFirstBuffer = 1 * KiB, kLargestBuffer = 32 * KiB;
constexpr size_t kLargestInBuffer = 2 * KiB;  // Also the most that a refill wastes.
constexpr size_t kLeastDefaultHeap = 64 * MiB;

constinit SerialPlan* plan = nullptr;
constinit HeapClient* the_client = nullptr;
constinit std::atomic<bool> collections_allowed = false;
constinit std::atomic<uint64_t> stress_allocations = 0;

bool can_collect(const Thread& thread) {
  return collections_allowed.load(std::memory_order_relaxed) && thread.may_collect && thread.critical_depth == 0;
}

void empty_buffer(Thread& thread) {
  AllocationBuffer& buffer = thread.buffer;
  buffer.allocated_before += buffer.top - buffer.start;
  buffer.start = buffer.top = buffer.end = nullptr;
}

Roots prepare_roots(std::span<Thread* const> threads) {
  for (Thread* thread : threads) {
    empty_buffer(*thread);
    thread->buffer.next_size /= 2;  // So that many quiet threads do not use up eden between them.
  }
  return {threads, *the_client};
}

void* allocate_in_new_buffer(Thread& thread, size_t size) {
  AllocationBuffer& buffer = thread.buffer;
  size_t length = std::max({align_up(buffer.next_size, kObjectAlignment), kFirstBuffer, size});
  // Generated code puts in a buffer whatever fits.
  if (flags.PretenureSizeThreshold != 0) {
    length = std::min(length, align_down(flags.PretenureSizeThreshold, kObjectAlignment));
  }
  uint8_t* start = plan->claim_buffer(length).zeroed();
  if (start == nullptr) return nullptr;
  if (start != buffer.end) {
    empty_buffer(thread);
    buffer.start = buffer.top = start;
  }
  buffer.end = start + length;
  buffer.next_size = std::min(2 * length, kLargestBuffer);
  return std::exchange(buffer.top, buffer.top + size);
}

Claim claim_or_collect(Thread& thread, size_t size, Placement placement) {
  Claim claimed = plan->claim(size, placement);
  if (claimed) return claimed;
  if (!can_collect(thread)) return plan->claim_by_growing(size);
  at_moving_safepoint(thread, [&](std::span<Thread* const> threads) {
    // Another thread may have collected while this one waited.
    claimed = plan->claim(size, placement);
    if (!claimed) claimed = plan->collect_and_claim(prepare_roots(threads), size, placement);
  });
  return claimed;
}

std::unique_ptr<Generations> reserve(const HeapLimits& limits) {
  const YoungSizes young = divide_young(limits.young_max);
  // Rounding can give a slightly smaller young generation a slightly larger eden.
  return Generations::reserve(limits.max, young.eden + 2 * kPageSize, young.survivor + kPageSize);
}

}  // namespace

std::optional<std::string> initialize(HeapClient& client) {
  HeapLimits limits{};
  std::unique_ptr<Generations> spaces;
  // Where address space is limited, a size that nobody asked for gives way.
  for (size_t default_max = HeapLimits::default_max_heap(); spaces == nullptr; default_max /= 2) {
    limits = HeapLimits::from_flags(default_max);
    spaces = reserve(limits);
    if (spaces == nullptr && (flags.MaxHeapSize != 0 || default_max <= kLeastDefaultHeap)) {
      return fmt::format("Could not reserve enough space for {}KB object heap", limits.max / KiB);
    }
  }
  limits.write_to_flags();
  plan = new SerialPlan(std::move(spaces), limits);
  the_client = &client;

  log(LogTag::Gc, "Using Serial");
  log(LogTag::GcInit, "Heap Min Capacity: {}M", flags.MinHeapSize / MiB);
  log(LogTag::GcInit, "Heap Initial Capacity: {}M", limits.initial / MiB);
  log(LogTag::GcInit, "Heap Max Capacity: {}M", limits.max / MiB);
  return std::nullopt;
}

void allow_collections() { collections_allowed = true; }

void release() {
  collections_allowed = false;
  take_pending_references();
  reset_statistics();
  delete std::exchange(plan, nullptr);
}

void* allocate_slow(Thread& thread, size_t size, Placement placement) {
  if (flags.CollectEvery != 0) [[unlikely]] {
    if (can_collect(thread) && ++stress_allocations % flags.CollectEvery == 0) {
      at_moving_safepoint(thread,
                          [](std::span<Thread* const> threads) { plan->collect_for_stress(prepare_roots(threads)); });
    }
  } else if (size <= kLargestInBuffer && plan->belongs_in_eden(size, placement)) {
    if (void* memory = allocate_in_new_buffer(thread, size)) return memory;
  }
  const Claim claimed = claim_or_collect(thread, size, placement);
  if (claimed) thread.buffer.allocated_before += size;
  return claimed.zeroed();
}

void retire_buffer(Thread& thread) {
  empty_buffer(thread);
  // A thread that ends inside a critical region would hold up collections for ever.
  while (thread.critical_depth != 0) leave_critical(thread);
}

void collect(Thread& thread, CollectionCause cause) {
  if (!can_collect(thread)) return;
  at_moving_safepoint(thread,
                      [&](std::span<Thread* const> threads) { plan->collect_full(prepare_roots(threads), cause); });
}

void for_each_reachable(std::span<Thread* const> threads, FunctionRef<void(Ref<>)> visit) {
  plan->for_each_reachable({threads, *the_client}, visit);
}

HeapUsage current_usage() { return plan->usage(); }
size_t used() { return current_usage().used(); }
size_t committed() { return current_usage().committed(); }
size_t maximum() { return flags.MaxHeapSize; }
bool is_held_by_budget() { return false; }

}  // namespace ijen::heap
