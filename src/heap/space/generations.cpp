#include "heap/space/generations.h"

#include "base/virtual_memory.h"

namespace ijen::heap {
namespace {

constexpr size_t kSmallPagedOld = 16 * MiB, kSmallPagedEden = 4 * MiB, kSmallPagedSurvivor = 4 * MiB;

// Rounding can give a slightly smaller young generation a slightly larger eden.
YoungSizes addresses_for_young(const HeapLimits& limits) {
  const YoungSizes young = largest_parts_of_young(limits.young_max);
  return {align_up(young.eden + 2 * page_size(), huge_page_size()),
          align_up(young.survivor + page_size(), huge_page_size())};
}

}  // namespace

std::unique_ptr<Reservation> Generations::reserve(const HeapLimits& limits) {
  const YoungSizes young = addresses_for_young(limits);
  return Reservation::make(limits.max + young.eden + 2 * young.survivor, std::countr_zero(huge_page_size()));
}

Generations::Generations(Reservation& memory, const HeapLimits& limits)
    : Generations(memory, memory.range, limits.max, addresses_for_young(limits).survivor) {}

Generations::Generations(Reservation& memory, Extent range, size_t old_size, size_t survivor_size)
    : old(memory, range.begin, old_size, kSmallPagedOld),
      eden(memory, range.begin + old_size + survivor_size, range.size() - old_size - 2 * survivor_size,
           kSmallPagedEden),
      survivor_spaces_{{memory, range.begin + old_size, survivor_size, kSmallPagedSurvivor},
                       {memory, range.end - survivor_size, survivor_size, kSmallPagedSurvivor}} {}

}  // namespace ijen::heap
