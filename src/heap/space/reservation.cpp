#include "heap/space/reservation.h"

#include <cassert>

#include "base/flags.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"

namespace ijen::heap {
namespace {

// One page short, so that the end of the last object has a reference's form too.
uintptr_t address_limit() { return reach_of_references(object_alignment()) - page_size(); }

// Code that reads a word or a vector at a time may pass the end of the last object. So one more page is mapped after
// the heap, and one more is made accessible after each part that is committed.
size_t with_margin(size_t size) { return size + page_size(); }

size_t with_tables(size_t size) { return size + size / 12; }

}  // namespace

std::unique_ptr<Reservation> Reservation::make(size_t size, int chunk_shift) {
  const size_t alignment = std::max(size_t{1} << chunk_shift, huge_page_size());
  const size_t slack = alignment - huge_page_size();
  const size_t mapped_size = with_margin(size + slack);
  auto map_at = [&](uintptr_t start) {
    return start + size + slack <= address_limit() ? map_memory_at(start, mapped_size, Protection::None) : nullptr;
  };
  const uintptr_t wished = align_up(std::min(flags.HeapBaseMinAddress, address_limit()), huge_page_size());
  uint8_t* mapped = wished > metaspace::kHighest ? map_at(wished) : nullptr;
  // The boot image's objects belong at the lowest address.
  if (mapped == nullptr) mapped = map_at(metaspace::kHighest);
  if (mapped == nullptr)
    mapped = map_memory_between(metaspace::kHighest, with_margin(address_limit()), mapped_size, Protection::None);
  if (mapped == nullptr) return nullptr;
  auto* begin = reinterpret_cast<uint8_t*>(align_up(reinterpret_cast<uintptr_t>(mapped), alignment));
  if (begin != mapped) unmap_memory(mapped, begin - mapped);
  if (begin != mapped + slack) unmap_memory(begin + with_margin(size), mapped + slack - begin);

  std::unique_ptr<Reservation> made(new Reservation(begin, size, chunk_shift));
  const bool has_tables = made->cards.is_mapped() && made->objects.is_mapped() && made->marks.is_mapped() &&
                          made->overflow.is_mapped() && made->destinations.is_mapped() &&
                          made->remembered.is_mapped() && made->zones.is_mapped() && made->mark_limits.is_mapped();
  return has_tables ? std::move(made) : nullptr;
}

Reservation::Reservation(uint8_t* begin, size_t size, int chunk_shift)
    : range{begin, begin + size},
      cards(begin, size, Protection::Read),
      objects(begin, size, Protection::Read),
      marks(begin, size, Protection::Read),
      overflow(begin, size, Protection::Read),
      destinations(begin, size, Protection::Read),
      remembered(begin, size, Protection::Read),
      zones(chunk_shift),
      mark_limits(chunk_shift),
      is_granule_committed_((size + kGranule - 1) / kGranule) {}

Reservation::~Reservation() { unmap_memory(range.begin, with_margin(range.size())); }

bool Reservation::add_earlier_cards() {
  assert(committed_ == 0);
  return earlier_cards.emplace(range.begin, range.size(), Protection::Read).is_mapped();
}

void Reservation::clear_cards(Extent extent) const {
  cards.clear(extent.begin, extent.end);
  if (earlier_cards) earlier_cards->clear(extent.begin, extent.end);
}

void Reservation::discard_cards(Extent extent) const {
  cards.discard(extent.begin, extent.end);
  if (earlier_cards) earlier_cards->discard(extent.begin, extent.end);
}

bool Reservation::is_committed(Extent extent) const {
  if (extent.is_empty()) return true;
  assert(range.begin <= extent.begin && extent.end <= range.end);
  for (size_t granule = granule_of(extent.begin); granule <= granule_of(extent.end - 1); ++granule) {
    if (!is_granule_committed_[granule]) return false;
  }
  return true;
}

bool Reservation::commit(Extent extent) {
  if (is_committed(extent)) return true;
  size_t first = granule_of(extent.begin);
  size_t last = granule_of(extent.end - 1);
  while (first < last && is_granule_committed_[first]) ++first;
  while (first < last && is_granule_committed_[last]) --last;
  const Extent granules{range.begin + first * kGranule, std::min(range.begin + (last + 1) * kGranule, range.end)};
  const bool is_granted = system_has_room_to_commit(with_tables(granules.size())) && make_writable(granules);
  was_refused_ = !is_granted;
  if (is_granted && flags.AlwaysPreTouch) touch_pages_in_use(granules.begin, granules.size());
  for (size_t granule = first; is_granted && granule <= last; ++granule) {
    if (!is_granule_committed_[granule].exchange(true)) committed_ += kGranule;
  }
  return is_granted;
}

bool Reservation::make_writable(Extent extent) const {
  const size_t size = with_margin(extent.size());
  const auto [begin, end] = extent;
  return protect_memory(begin, size, Protection::ReadWrite) && cards.commit(begin, end) && objects.commit(begin, end) &&
         marks.commit(begin, end) && overflow.commit(begin, end) && destinations.commit(begin, end) &&
         remembered.commit(begin, end) && (!earlier_cards || earlier_cards->commit(begin, end));
}

// The program may be writing the words that are no references, and their values do not matter.
[[gnu::no_sanitize_thread]] uint64_t Reservation::places_leading_out_of(size_t block) const {
  const ChunkTable<Zone>::View view = zones.view();
  const Zone own = view[MarkBitmap::object_of(block, 0)];
  const auto* word = reinterpret_cast<const volatile uint32_t*>(start_of_block(block));
  auto leads_out = [&](uint32_t bits) {
    const Zone zone = view.entries[bits >> view.shift];
    return static_cast<uint64_t>(zone != Zone::Old) & static_cast<uint64_t>(zone != own);
  };
  auto search = [&](size_t words_in_place) {
    uint64_t places = 0;
    for (int place = MarkBitmap::kBitsPerWord - 1; place >= 0; --place) {
      uint64_t is_found = 0;
      for (size_t i = 0; i < words_in_place; ++i) is_found |= leads_out(word[place * words_in_place + i]);
      places = places << 1 | is_found;
    }
    return places;
  };
  // With a constant, the compiler unrolls the usual case.
  return has_wide_references() ? search(object_alignment() / sizeof(uint32_t))
                               : search(kLeastObjectAlignment / sizeof(uint32_t));
}

bool Reservation::is_at_limit_of_system() const {
  return was_refused_ && !system_has_room_to_commit(with_tables(kGranule));
}

}  // namespace ijen::heap
