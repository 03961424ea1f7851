#include "heap/reserving.h"

#include <algorithm>
#include <optional>

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "base/spare_memory.h"
#include "heap/policy/algorithm.h"
#include "heap/space/generations.h"
#include "heap/space/regions.h"

namespace ijen::heap {
namespace {

constexpr size_t kLeastDefaultHeap = 64 * MiB;
// A heap of the default size leaves these for threads and native code. The JDK maps its modules twice.
constexpr size_t kPartOfAddressesLeft = 4, kLeastAddressesLeft = 512 * MiB;

// Beside the code cache, which is reserved later.
bool has_addresses_for(size_t size) {
  size += flags.ReservedCodeCacheSize;
  uint8_t* trial = map_memory(size, Protection::None);
  if (trial != nullptr) unmap_memory(trial, size);
  return trial != nullptr;
}

std::unique_ptr<Reservation> reserve(HeapLimits& limits) {
  return uses_regions() ? Regions::reserve(limits) : Generations::reserve(limits);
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

}  // namespace

ReservedHeap reserve_heap() {
  const std::optional<size_t> addresses = address_space_limit();
  size_t default_max = std::min(HeapLimits::default_max_heap(), addresses.value_or(SIZE_MAX) / 2);
  while (flags.MaxHeapSize == 0 && default_max > kLeastDefaultHeap) {
    HeapLimits limits = HeapLimits::from_flags(default_max);
    std::unique_ptr<Reservation> memory = reserve(limits);
    const bool leaves_enough =
        !addresses || has_addresses_for(std::max(*addresses / kPartOfAddressesLeft, kLeastAddressesLeft));
    if (memory != nullptr && leaves_enough) return {limits, std::move(memory)};
    default_max = default_max / 4 * 3;
  }

  HeapLimits limits = HeapLimits::from_flags(default_max);
  std::unique_ptr<Reservation> memory = reserve(limits);
  if (memory == nullptr && !addresses && has_addresses_for(limits.max)) memory = reserve_what_fits(limits);
  return {limits, std::move(memory)};
}

}  // namespace ijen::heap
