#include "heap/space/reservation.h"

namespace ijen::heap {
namespace {

// One page short, so that the end of the last object has a reference's form too.
constexpr uintptr_t kAddressLimit = (uintptr_t{1} << (32 + kRefShift)) - kPageSize;

}  // namespace

std::unique_ptr<Reservation> Reservation::make(size_t size, int chunk_shift) {
  const size_t alignment = std::max(size_t{1} << chunk_shift, kHugePageSize);
  const size_t slack = alignment - kHugePageSize;
  // The boot image's objects belong at the lowest address.
  uint8_t* mapped = size + slack <= kAddressLimit - metaspace::kHighest
                        ? map_memory_at(metaspace::kHighest, size + slack, Protection::ReadWrite)
                        : nullptr;
  if (mapped == nullptr)
    mapped = map_memory_between(metaspace::kHighest, kAddressLimit, size + slack, Protection::ReadWrite);
  if (mapped == nullptr) return nullptr;
  auto* begin = reinterpret_cast<uint8_t*>(align_up(reinterpret_cast<uintptr_t>(mapped), alignment));
  if (begin != mapped) unmap_memory(mapped, begin - mapped);
  if (begin != mapped + slack) unmap_memory(begin + size, mapped + slack - begin);

  std::unique_ptr<Reservation> made(new Reservation(begin, size, chunk_shift));
  const bool has_tables = made->cards.is_mapped() && made->objects.is_mapped() && made->marks.is_mapped() &&
                          made->overflow.is_mapped() && made->destinations.is_mapped() &&
                          made->remembered.is_mapped() && made->zones.is_mapped() && made->mark_limits.is_mapped();
  return has_tables ? std::move(made) : nullptr;
}

Reservation::Reservation(uint8_t* begin, size_t size, int chunk_shift)
    : range{begin, begin + size},
      cards(begin, size),
      objects(begin, size),
      marks(begin, size),
      overflow(begin, size),
      destinations(begin, size),
      remembered(begin, size),
      zones(chunk_shift),
      mark_limits(chunk_shift) {}

Reservation::~Reservation() { unmap_memory(range.begin, range.size()); }

}  // namespace ijen::heap
