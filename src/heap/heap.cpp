// The way from a failed allocation to memory: a new buffer, room in a space, or a collection.
#include "heap/heap.h"

#include <cassert>

#include "base/flags.h"
#include "base/log.h"
#include "base/memory_budget.h"
#include "base/os.h"
#include "base/spare_memory.h"
#include "heap/collector/cms.h"
#include "heap/collector/critical.h"
#include "heap/collector/g1.h"
#include "heap/trace/satb.h"
#include "heap/trace/walk.h"

namespace ijen::heap {
namespace {

// A buffer is zeroed as it is handed out, so even the largest is still in the first-level cache when it is used.
constexpr size_t kFirstBuffer = 1 * KiB, kLargestBuffer = 32 * KiB;
constexpr size_t kLargestInBuffer = 2 * KiB;  // Also the most that a refill wastes.
constexpr size_t kLeastDefaultHeap = 64 * MiB;
// A heap of the default size leaves these for threads and native code. The JDK maps its modules twice.
constexpr size_t kPartOfAddressesLeft = 4, kLeastAddressesLeft = 512 * MiB;
constexpr size_t kLargeForBudget = 1 * MiB;

constinit Plan* plan = nullptr;
constinit std::atomic<bool> collections_allowed = false;
constinit std::atomic<uint64_t> stress_allocations = 0;

bool can_collect(const Thread& thread) {
  return collections_allowed.load(std::memory_order_relaxed) && thread.mutator.may_collect &&
         thread.mutator.critical_depth == 0;
}

void* allocate_in_new_buffer(Thread& thread, size_t size) {
  Tlab& buffer = thread.mutator.tlab;
  size_t length = std::max({align_up(buffer.next_size, kObjectAlignment), kFirstBuffer, size});
  // Generated code puts in a buffer whatever fits.
  if (flags.PretenureSizeThreshold != 0) {
    length = std::min(length, align_down(flags.PretenureSizeThreshold, kObjectAlignment));
  }
  const Claim claimed = plan->claim_buffer(size, length);
  if (!claimed) return nullptr;
  plan->background().note_allocation(claimed.size);
  empty_buffer(thread);
  buffer.start = buffer.top = claimed.zeroed();
  buffer.end = claimed.start + claimed.size;
  buffer.next_size = std::min(2 * length, kLargestBuffer);
  return std::exchange(buffer.top, buffer.top + size);
}

Claim claim_or_collect(Thread& thread, size_t size, Placement placement) {
  Claim claimed = plan->claim(size, placement);
  if (claimed) return claimed;
  if (!can_collect(thread)) return plan->claim_by_growing(size);
  if (plan->should_await_cycle(size, placement)) {
    plan->await_cycle(thread);
    if ((claimed = plan->claim(size, placement))) return claimed;
  }
  at_moving_safepoint(thread, [&](std::span<Thread* const> threads) {
    // Another thread may have collected while this one waited.
    claimed = plan->claim(size, placement);
    if (!claimed) claimed = plan->collect_and_claim(plan->take_buffers(threads), size, placement);
  });
  return claimed;
}

// The ceiling is as old as the last collection, and pages count against the budget only once they are touched.
Claim claim_within_budget(Thread& thread, size_t size, Placement placement) {
  if (size >= kLargeForBudget && room_in_budget() < static_cast<int64_t>(size) && can_collect(thread)) {
    plan->stop_the_world(thread, [](const Roots& /*roots*/) { plan->resize(); });
  }
  Claim claimed = claim_or_collect(thread, size, placement);
  claimed.dirty_size = claimed.size;
  return claimed;
}

// Beside the code cache, which is reserved later.
bool has_addresses_for(size_t size) {
  size += flags.ReservedCodeCacheSize;
  uint8_t* trial = map_memory(size, Protection::None);
  if (trial != nullptr) unmap_memory(trial, size);
  return trial != nullptr;
}

std::unique_ptr<Reservation> reserve(HeapLimits& limits) {
  return algorithm() == Algorithm::G1 ? Regions::reserve(limits) : Generations::reserve(limits);
}

// For a process that has room for the heap, but not at the low addresses that references reach.
std::unique_ptr<Reservation> reserve_what_fits(HeapLimits& limits) {
  constexpr size_t kPartCutEachTime = 64;
  for (size_t size = limits.max; size >= kLeastDefaultHeap; size -= size / kPartCutEachTime) {
    flags.MaxHeapSize = size;
    HeapLimits smaller = HeapLimits::from_flags(size);
    std::unique_ptr<Reservation> memory = reserve(smaller);
    if (memory == nullptr) continue;
    limits = smaller;
    flags.MinHeapSize = std::min(flags.MinHeapSize, limits.initial);
    warn("The heap is cut to {} MB, since the process has taken the other addresses that Ijen can use",
         limits.max / MiB);
    return memory;
  }
  return nullptr;
}

Plan* make_plan(std::unique_ptr<Reservation> memory, const HeapLimits& limits, HeapClient& client) {
  switch (algorithm()) {
    case Algorithm::G1: return new G1Plan(std::move(memory), limits, client);
    case Algorithm::Cms: return new CmsPlan(std::move(memory), limits, client);
    default: return new GenerationalPlan(std::move(memory), limits, client);
  }
}

}  // namespace

std::optional<std::string> initialize(HeapClient& client) {
  HeapLimits limits{};
  std::unique_ptr<Reservation> memory;
  // Where address space is limited, a size that nobody asked for gives way.
  const std::optional<size_t> addresses = address_space_limit();
  size_t default_max = std::min(HeapLimits::default_max_heap(), addresses.value_or(SIZE_MAX) / 2);
  for (; memory == nullptr; default_max = default_max / 4 * 3) {
    const bool can_give_way = flags.MaxHeapSize == 0 && default_max > kLeastDefaultHeap;
    limits = HeapLimits::from_flags(default_max);
    memory = reserve(limits);
    if (can_give_way && addresses &&
        !has_addresses_for(std::max(*addresses / kPartOfAddressesLeft, kLeastAddressesLeft)))
      memory = nullptr;
    if (memory != nullptr || can_give_way) continue;
    if (!addresses && has_addresses_for(limits.max)) memory = reserve_what_fits(limits);
    if (memory == nullptr) return fmt::format("Could not reserve enough space for {}KB object heap", limits.max / KiB);
  }
  limits.write_to_flags();
  settle_thread_counts();
  plan = make_plan(std::move(memory), limits, client);
  plan->resize();
  log_start_up(limits);
  return std::nullopt;
}

void allow_collections() { collections_allowed = true; }

void release() {
  collections_allowed = false;
  if (plan != nullptr) plan->background().stop();
  satb::abandon({});
  take_pending_references();
  reset_statistics();
  delete std::exchange(plan, nullptr);
}

void* allocate_slow(Thread& thread, size_t size, Placement placement) {
  assert(thread.is_running() && size % kObjectAlignment == 0 && size >= Object::kHeaderSize);
  if (thread.mutator.may_collect) checks::may_reach_safepoint();
  if (flags.CollectEvery != 0) [[unlikely]] {
    if (can_collect(thread) && ++stress_allocations % flags.CollectEvery == 0) {
      plan->stop_the_world(thread, [](const Roots& roots) { plan->collect_for_stress(roots); });
    }
  } else if (size <= kLargestInBuffer && plan->belongs_in_eden(size, placement)) {
    if (void* memory = allocate_in_new_buffer(thread, size)) return memory;
  }
  const Claim claimed =
      plan->has_budget() ? claim_within_budget(thread, size, placement) : claim_or_collect(thread, size, placement);
  thread.mutator.tlab.allocated_before += claimed.size;
  plan->background().note_allocation(claimed.size);
  return claimed.zeroed();
}

bool can_take_image(const uint8_t* start, size_t size) {
  constexpr size_t kLeastShare = 8;
  if (algorithm() == Algorithm::G1 && flags.G1HeapRegionSize < kImagePartSize) return false;
  const Extent range = plan->range();
  return range.begin == start && size <= (flags.MaxHeapSize - flags.MaxNewSize / 2) / kLeastShare &&
         plan->memory().commit({range.begin, range.begin + size});
}

void take_image_part(std::span<uint8_t> objects, bool is_last) {
  plan->take_old_objects({objects.data(), objects.data() + objects.size()}, is_last ? objects.size() : kImagePartSize);
}

void retire_tlab(Thread& thread) {
  empty_buffer(thread);
  satb::hand_in(thread);
  // A thread that ends inside a critical region would hold up collections for ever.
  while (thread.mutator.critical_depth != 0) leave_critical(thread);
}

void collect(Thread& thread, CollectionCause cause) {
  if (!can_collect(thread)) return;
  if (is_explicit(cause) && flags.ExplicitGCInvokesConcurrent && plan->run_cycle(thread, cause)) return;
  plan->stop_the_world(thread, [&](const Roots& roots) { plan->collect_full(roots, cause); });
}

void collect_soon(Thread& thread, CollectionCause cause) {
  if (can_collect(thread) && !plan->request_cycle(thread, cause)) collect(thread, cause);
}

void for_each_reachable(std::span<Thread* const> threads, FunctionRef<void(Ref<>)> visit) {
  walk_reachable(plan->memory(), {threads, plan->client()}, visit);
}

HeapUsage current_usage() { return plan->usage(); }
size_t used() { return current_usage().used(); }
size_t committed() { return current_usage().committed(); }
size_t maximum() { return flags.MaxHeapSize; }
bool is_held_by_budget() { return plan->has_budget() && plan->is_held_by_budget(); }

}  // namespace ijen::heap
