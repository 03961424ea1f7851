#include "heap/space/generations.h"

namespace ijen::heap {
namespace {

constexpr size_t kHugePageSize = 2 * MiB;
// One page short, so that the end of the last object has a reference's form too.
constexpr uintptr_t kAddressLimit = (uintptr_t{1} << (32 + kRefShift)) - kPageSize;

constexpr size_t kSmallPagedOld = 16 * MiB, kSmallPagedEden = 4 * MiB, kSmallPagedSurvivor = 4 * MiB;

}  // namespace

std::unique_ptr<Generations> Generations::reserve(size_t old_size, size_t eden_size, size_t survivor_size) {
  for (size_t* size : {&old_size, &eden_size, &survivor_size}) *size = align_up(*size, kHugePageSize);
  const size_t size = old_size + eden_size + 2 * survivor_size;
  uint8_t* begin = map_memory_between(metaspace::kHighest, kAddressLimit, size, Protection::ReadWrite);
  if (begin == nullptr) return nullptr;
  std::unique_ptr<Generations> made(new Generations(begin, size, old_size, survivor_size));
  if (made->old.is_mapped() && made->cards.is_mapped() && made->marks.is_mapped() && made->destinations.is_mapped()) {
    return made;
  }
  return nullptr;
}

Generations::Generations(uint8_t* begin, size_t size, size_t old_size, size_t survivor_size)
    : old(begin, old_size, kSmallPagedOld),
      eden(begin + old_size + survivor_size, size - old_size - 2 * survivor_size, kSmallPagedEden),
      cards(begin, size),
      marks(begin, size),
      destinations(begin, size),
      survivor_spaces_{{begin + old_size, survivor_size, kSmallPagedSurvivor},
                       {begin + size - survivor_size, survivor_size, kSmallPagedSurvivor}} {}

Generations::~Generations() { unmap_memory(old.begin(), survivor_spaces_[1].reserved_end() - old.begin()); }

}  // namespace ijen::heap
