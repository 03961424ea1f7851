#include "heap/generational/generational_spaces.h"

#include <algorithm>

#include "base/flags.h"
#include "base/memory_budget.h"
#include "base/virtual_memory.h"
#include "heap/reports/gc_log.h"
#include "heap/trace/compaction.h"

namespace ijen::heap {

GenerationalSpaces::GenerationalSpaces(std::unique_ptr<Reservation> memory, const HeapLimits& limits)
    : Spaces(std::move(memory), limits),
      generations_(*memory_, limits),
      eden_poisoned_end_(generations_.eden.begin()) {}

Claim GenerationalSpaces::claim(size_t size, Placement placement) {
  return belongs_in_eden(size, placement) ? claim_tlab(size, size) : claim_old_object(size, old_allowance());
}

Claim GenerationalSpaces::claim_old_object(size_t size, size_t limit) {
  const Claim claimed = claim_old(size, size, limit);
  if (claimed) memory_->objects.add(claimed.start, size);
  return claimed;
}

Extent GenerationalSpaces::claim_for_copies(Destination destination, size_t least, size_t wanted) {
  if (destination == Destination::Old) return claim_old(least, wanted, promotion_limit_).extent();
  return generations_.spare().claim(least, wanted, generations_.spare().capacity()).extent();
}

bool GenerationalSpaces::give_back(Destination destination, Extent unused) {
  return (destination == Destination::Old ? generations_.old : generations_.spare()).give_back(unused);
}

std::vector<Extent> GenerationalSpaces::prepare_scavenge() {
  const BumpSpace& spare = generations_.spare();
  promotion_limit_ = sizes_.limits().max;
  if (has_memory_budget()) {
    // Memory outside the heap may have taken the room that was there for promotions.
    const size_t untouched_spare = spare.capacity() - std::min(spare.capacity(), spare.touched());
    const int64_t room = room_in_budget() - static_cast<int64_t>(untouched_spare);
    promotion_limit_ = std::min(promotion_limit_, generations_.old.touched() + std::max<int64_t>(room, 0));
  }

  memory_->zones.fill(generations_.eden.extent(), Zone::CollectedYoung);
  memory_->zones.fill(generations_.survivors().extent(), Zone::CollectedYoung);
  memory_->zones.fill({spare.begin(), spare.begin() + spare.capacity()}, Zone::Survivors);
  std::vector<Extent> old_parts;
  const Extent old = generations_.old.extent();
  for (size_t part = 0; part < old.part_count(); ++part) old_parts.push_back(old.part(part));
  return old_parts;
}

void GenerationalSpaces::finish_scavenge(CollectionCause cause) {
  empty_young_spaces(/*must_rewind_eden=*/cause != CollectionCause::Stress);
  generations_.swap_survivors();
}

void GenerationalSpaces::compact(Gang& gang, int workers, const Roots& roots) {
  BumpSpace& old = generations_.old;
  std::vector<CompactionSource> sources;
  for (const BumpSpace* space : generations_.all()) {
    sources.push_back({.contents = space->extent(),
                       .is_indexed = space == &old,
                       .gives_pages_back = space != &old && sizes_.is_held_below_limit()});
  }
  const Extent destination{old.begin(), old.reserved_end()};
  uint8_t* top = heap::compact(*memory_, gang, workers, roots, sources, {&destination, 1})[0];
  if (flags.CollectEvery != 0) poison(top, old.top());
  old.set_top(top);
  empty_young_spaces(/*must_rewind_eden=*/true);
  generations_.spare().set_top(generations_.spare().begin());
}

void GenerationalSpaces::empty_young_spaces(bool must_rewind_eden) {
  BumpSpace& eden = generations_.eden;
  BumpSpace& survivors = generations_.survivors();
  if (flags.CollectEvery != 0) {
    poison(eden_poisoned_end_, eden.top());
    poison(survivors.begin(), survivors.top());
  }
  survivors.set_top(survivors.begin());
  // Under stress eden is not reused at once, or the next object would make a stale reference look good.
  if (must_rewind_eden || eden.used() > eden.capacity() / 4) eden.set_top(eden.begin());
  eden_poisoned_end_ = eden.top();
}

// A full collection moves all that is young to the old generation, and cannot fail. So that room is committed first.
YoungSizes GenerationalSpaces::secure_young_sizes() {
  YoungSizes young = sizes_.young_sizes();
  auto most_in_use = [&] {
    return std::max(generations_.eden.used(), young.eden) + std::max(generations_.survivors().used(), young.survivor);
  };
  while (!generations_.old.keep_room(most_in_use()) && young.eden != 0) {
    young = {align_down(young.eden / 2, page_size()), align_down(young.survivor / 2, page_size())};
  }
  return young;
}

void GenerationalSpaces::apply_sizes() {
  const YoungSizes young = secure_young_sizes();
  generations_.eden.set_capacity(young.eden);
  generations_.survivors().set_capacity(young.survivor);
  generations_.spare().set_capacity(young.survivor);
  generations_.old.set_capacity(std::min(sizes_.old_capacity(), old_limit()));

  // The division may change back with the next collection, and fresh pages are dear.
  const YoungSizes kept = sizes_.is_held_below_limit() ? young : largest_parts_of_young(sizes_.young_size());
  generations_.eden.trim(kept.eden);
  generations_.survivors().trim(kept.survivor);
  generations_.spare().trim(kept.survivor);
}

// A young generation that has just shrunk may hold more than its size, and a full collection needs room for all of it.
size_t GenerationalSpaces::old_limit() const {
  const size_t young =
      std::max(generations_.eden.used(), generations_.eden.capacity()) + generations_.survivors().used();
  return std::min(sizes_.old_limit(), sizes_.limits().max - std::min(sizes_.limits().max, young));
}

void GenerationalSpaces::trim(bool all) {
  generations_.old.trim(all ? 0 : sizes_.old_kept());
  // Those who call System.gc() often would pay for a small eden's pages each time.
  if (!all || generations_.eden.capacity() <= sizes_.limits().young_least) return;
  for (BumpSpace* space : {&generations_.eden, &generations_.survivors(), &generations_.spare()}) space->trim(0);
}

size_t GenerationalSpaces::touched() const {
  size_t sum = 0;
  for (const BumpSpace* space : generations_.all()) sum += space->touched();
  return sum;
}

HeapLayout GenerationalSpaces::layout() const {
  HeapLayout layout;
  for (const BumpSpace* space : generations_.all()) {
    std::vector<Extent>& generation = space == &generations_.old ? layout.old : layout.young;
    generation.push_back(space->extent());
  }
  return layout;
}

HeapUsage GenerationalSpaces::usage() const {
  const HeapLimits& limits = sizes_.limits();
  const YoungSizes first = divide_young(limits.young_least);
  const YoungSizes largest = largest_parts_of_young(limits.young_max);
  auto usage_of = [](const BumpSpace& space, size_t used, size_t init, size_t max) {
    const size_t committed = std::max(space.used(), space.capacity());
    return Usage{init, used, committed, std::max(committed, max)};
  };
  return {{usage_of(generations_.eden, generations_.eden.used(), first.eden, largest.eden),
           usage_of(generations_.survivors(), generations_.survivors().used(), first.survivor, largest.survivor),
           usage_of(generations_.old, old_used(), std::min(limits.old_first, limits.max - limits.young_least),
                    limits.max - limits.young_max)}};
}

void GenerationalSpaces::log_changes(uint64_t id, const Collection& collection) const {
  log_generations(id, collection);
}

}  // namespace ijen::heap
