#include "heap/collector/generational.h"

#include "base/flags.h"
#include "base/memory_budget.h"
#include "base/os.h"
#include "heap/trace/compaction.h"

namespace ijen::heap {

GenerationalPlan::GenerationalPlan(std::unique_ptr<Reservation> memory, const HeapLimits& limits, HeapClient& client)
    : Plan(std::move(memory), limits, client), spaces_(*memory_, limits), eden_poisoned_end_(spaces_.eden.begin()) {}

Claim GenerationalPlan::claim(size_t size, Placement placement) {
  return belongs_in_eden(size, placement) ? claim_buffer(size, size) : claim_old_object(size, old_allowance());
}

Claim GenerationalPlan::claim_old_object(size_t size, size_t limit) {
  const Claim claimed = claim_old(size, size, limit);
  if (claimed) memory_->objects.add(claimed.start, size);
  return claimed;
}

Extent GenerationalPlan::claim_for_copies(Destination destination, size_t least, size_t wanted) {
  if (destination == Destination::Old) return claim_old(least, wanted, promotion_limit_).extent();
  return spaces_.spare().claim(least, wanted, spaces_.spare().capacity()).extent();
}

bool GenerationalPlan::give_back(Destination destination, Extent unused) {
  return (destination == Destination::Old ? spaces_.old : spaces_.spare()).give_back(unused);
}

Claim GenerationalPlan::collect_partly(const Roots& roots, size_t size, Placement placement) {
  const bool has_room = belongs_in_eden(size, placement) && collect_young(roots, CollectionCause::AllocationFailure);
  return has_room ? claim(size, placement) : Claim{};
}

bool GenerationalPlan::collect_young(const Roots& roots, CollectionCause cause) {
  return !is_old_full() && scavenge(roots, cause, nullptr) && !is_old_full();
}

std::optional<std::vector<Extent>> GenerationalPlan::scavenge(const Roots& roots, CollectionCause cause,
                                                              const CardTable* taken_cards) {
  Pause pause = begin_pause(roots, "Young", cause);
  const BumpSpace& spare = spaces_.spare();
  promotion_limit_ = sizes_.limits().max;
  if (has_budget()) {
    // Memory outside the heap may have taken the room that was there for promotions.
    const int64_t room =
        room_in_budget() - static_cast<int64_t>(spare.capacity() - std::min(spare.capacity(), spare.touched()));
    promotion_limit_ = std::min(promotion_limit_, spaces_.old.touched() + std::max<int64_t>(room, 0));
  }
  memory_->zones.fill(spaces_.eden.extent(), Zone::CollectedYoung);
  memory_->zones.fill(spaces_.survivors().extent(), Zone::CollectedYoung);
  memory_->zones.fill({spare.begin(), spare.begin() + spare.capacity()}, Zone::Survivors);
  std::vector<Extent> old_parts;
  const Extent old = spaces_.old.extent();
  for (size_t part = 0; part < old.part_count(); ++part) old_parts.push_back(old.part(part));
  EvacuationResult result =
      evacuate_zones(roots, pause, {.old_parts = old_parts, .taken_cards = taken_cards}, leaves_no_survivors(cause));

  if (!result.failed.empty()) {
    // Live objects are now in all four spaces, which only a full collection can deal with.
    log(LogTag::Gc, "GC({}) Promotion failed", pause.logged.id());
    end_pause(roots, pause, Collector::Young);
    return std::nullopt;
  }
  empty_young_spaces(cause != CollectionCause::Stress);
  spaces_.swap_survivors();
  heed_budget();
  if (finds_eden_full(cause))
    sizes_.after_young_collection(pause.collection.start, uptime_nanos(), old_used() + spaces_.survivors().used(),
                                  survival_in(pause, result));
  apply_sizes();
  choose_tenuring_threshold(result.ages);
  end_pause(roots, pause, Collector::Young);
  return std::move(result.survivors);
}

void GenerationalPlan::compact_heap(const Roots& roots) {
  BumpSpace& old = spaces_.old;
  std::vector<CompactionSource> sources;
  for (const BumpSpace* space : spaces_.all()) {
    sources.push_back({.contents = space->extent(),
                       .is_indexed = space == &old,
                       .gives_pages_back = space != &old && is_held_by_budget()});
  }
  const Extent destination{old.begin(), old.reserved_end()};
  uint8_t* top = compact(*memory_, gang_, full_collection_workers(), roots, sources, {&destination, 1})[0];
  if (flags.CollectEvery != 0) poison(top, old.top());
  old.set_top(top);
  empty_young_spaces(/*must_rewind_eden=*/true);
  spaces_.spare().set_top(spaces_.spare().begin());
}

void GenerationalPlan::empty_young_spaces(bool must_rewind_eden) {
  BumpSpace& eden = spaces_.eden;
  BumpSpace& survivors = spaces_.survivors();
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
YoungSizes GenerationalPlan::secure_young_sizes() {
  YoungSizes young = sizes_.young_sizes();
  auto most_in_use = [&] {
    return std::max(spaces_.eden.used(), young.eden) + std::max(spaces_.survivors().used(), young.survivor);
  };
  while (!spaces_.old.keep_room(most_in_use()) && young.eden != 0) {
    young = {align_down(young.eden / 2, kPageSize), align_down(young.survivor / 2, kPageSize)};
  }
  return young;
}

void GenerationalPlan::apply_sizes() {
  const YoungSizes young = secure_young_sizes();
  spaces_.eden.set_capacity(young.eden);
  spaces_.survivors().set_capacity(young.survivor);
  spaces_.spare().set_capacity(young.survivor);
  spaces_.old.set_capacity(std::min(sizes_.old_capacity(), old_limit()));

  // The division may change back with the next collection, and fresh pages are dear.
  const YoungSizes kept = is_held_by_budget() ? young : largest_parts_of_young(sizes_.young_size());
  spaces_.eden.trim(kept.eden);
  spaces_.survivors().trim(kept.survivor);
  spaces_.spare().trim(kept.survivor);
}

// A young generation that has just shrunk may hold more than its size, and a full collection needs room for all of it.
size_t GenerationalPlan::old_limit() const {
  const size_t young = std::max(spaces_.eden.used(), spaces_.eden.capacity()) + spaces_.survivors().used();
  return std::min(sizes_.old_limit(), sizes_.limits().max - std::min(sizes_.limits().max, young));
}

void GenerationalPlan::trim(bool all) {
  spaces_.old.trim(all ? 0 : sizes_.old_kept());
  // Those who call System.gc() often would pay for a small eden's pages each time.
  if (!all || spaces_.eden.capacity() <= sizes_.limits().young_least) return;
  for (BumpSpace* space : {&spaces_.eden, &spaces_.survivors(), &spaces_.spare()}) space->trim(0);
}

size_t GenerationalPlan::touched() const {
  size_t sum = 0;
  for (const BumpSpace* space : spaces_.all()) sum += space->touched();
  return sum;
}

HeapLayout GenerationalPlan::layout() const {
  HeapLayout layout;
  for (const BumpSpace* space : spaces_.all())
    (space == &spaces_.old ? layout.old : layout.young).push_back(space->extent());
  return layout;
}

HeapUsage GenerationalPlan::usage() const {
  const HeapLimits& limits = sizes_.limits();
  const YoungSizes first = divide_young(limits.young_least);
  const YoungSizes largest = largest_parts_of_young(limits.young_max);
  auto usage_of = [](const BumpSpace& space, size_t used, size_t init, size_t max) {
    const size_t committed = std::max(space.used(), space.capacity());
    return Usage{init, used, committed, std::max(committed, max)};
  };
  return {{usage_of(spaces_.eden, spaces_.eden.used(), first.eden, largest.eden),
           usage_of(spaces_.survivors(), spaces_.survivors().used(), first.survivor, largest.survivor),
           usage_of(spaces_.old, old_used(), std::min(limits.old_first, limits.max - limits.young_least),
                    limits.max - limits.young_max)}};
}

}  // namespace ijen::heap
