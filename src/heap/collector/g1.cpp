// G1's allocation, sizes and full collection.
#include "heap/collector/g1.h"

#include "base/flags.h"
#include "heap/trace/compaction.h"

namespace ijen::heap {
namespace {

Pool pool_of(RegionKind kind) {
  return kind == RegionKind::Eden ? Pool::Eden : kind == RegionKind::Survivor ? Pool::Survivor : Pool::Tenured;
}

}  // namespace

G1Plan::G1Plan(std::unique_ptr<Reservation> memory, const HeapLimits& limits, HeapClient& client)
    : Plan(std::move(memory), limits, client), regions_(*memory_), candidates_(*memory_, regions_) {
  barrier::uses_satb = true;
}

size_t G1Plan::free_count() const { return most_regions() - std::min(most_regions(), regions_.count_in_use()); }

Claim G1Plan::claim_from(Filling& filling, size_t least, size_t wanted, size_t* allowance) {
  for (;;) {
    Region* region = filling.region.load(std::memory_order_acquire);
    if (const Claim claimed = region != nullptr ? regions_.claim_in(*region, least, wanted) : Claim{}) {
      bytes_in_[static_cast<size_t>(pool_of(filling.kind))].fetch_add(claimed.size, std::memory_order_relaxed);
      return claimed;
    }
    const Locked locked(mutex_);
    if (filling.region != region) continue;
    if (free_count() == 0 || (allowance != nullptr && *allowance == 0)) return {};
    Region* next = regions_.take(filling.kind);
    if (next == nullptr) return {};
    regions_.trim(most_regions());
    if (allowance != nullptr) --*allowance;
    if (filling.kind == RegionKind::Survivor) memory_->zones.fill(regions_.addresses_of(*next), Zone::Survivors);
    filling.region.store(next, std::memory_order_release);
  }
}

Claim G1Plan::claim_large(RegionKind kind, size_t size, size_t* allowance) {
  const size_t count = regions_.count_for(size);
  const Locked locked(mutex_);
  // Right after a pause, any size is allowed.
  if (count > free_count() || (allowance != nullptr && *allowance < std::min(count, eden_count_))) return {};
  const Claim claimed = regions_.take_row(kind, size);
  if (!claimed) return {};
  // Free pages elsewhere are of no use to it, and together they could pass the limit.
  regions_.trim(most_regions());
  if (allowance != nullptr) *allowance -= std::min(count, *allowance);
  bytes_in_[static_cast<size_t>(Pool::Tenured)] += size;
  return claimed;
}

Claim G1Plan::claim_old_object(size_t size, size_t* allowance) {
  const Claim claimed =
      is_large(size) ? claim_large(RegionKind::OldLarge, size, allowance) : claim_from(old_, size, size, allowance);
  if (claimed) memory_->objects.add(claimed.start, size);
  return claimed;
}

Claim G1Plan::claim_buffer(size_t least, size_t wanted) { return claim_from(eden_, least, wanted, &eden_left_); }

Claim G1Plan::claim(size_t size, Placement placement) {
  if (belongs_in_eden(size, placement)) {
    const Claim claimed = claim_buffer(size, size);
    // With no region for an eden, the end of the last old one is all that is left, and a collection would add nothing.
    const bool has_no_eden = !claimed && regions_.count_of(RegionKind::Eden) == 0 && free_count() == 0;
    return has_no_eden ? claim_by_growing(size) : claimed;
  }
  if (placement == Placement::Young && is_large(size)) return claim_large(RegionKind::YoungLarge, size, &eden_left_);
  return claim_old_object(size, &old_left_);
}

Claim G1Plan::claim_by_growing(size_t size) { return claim_old_object(size, nullptr); }

Extent G1Plan::claim_for_copies(Destination destination, size_t least, size_t wanted) {
  if (destination == Destination::Old) return claim_from(old_, least, wanted, nullptr).extent();
  const ptrdiff_t left = survivor_bytes_left_;
  if (left < static_cast<ptrdiff_t>(least)) return {};
  const Extent claimed = claim_from(survivors_, least, std::min<size_t>(wanted, left), nullptr).extent();
  survivor_bytes_left_ -= static_cast<ptrdiff_t>(claimed.size());
  return claimed;
}

bool G1Plan::give_back(Destination destination, Extent unused) {
  if (!regions_.give_back(unused)) return false;
  if (destination == Destination::Survivors) survivor_bytes_left_ += static_cast<ptrdiff_t>(unused.size());
  return true;
}

Claim G1Plan::collect_partly(const Roots& roots, size_t size, Placement placement) {
  const CollectionCause cause = is_large(size) ? CollectionCause::G1LargeAllocation : CollectionCause::G1Evacuation;
  for (bool is_first = true; is_first || (!cycle_ && !candidates_.waiting().empty()); is_first = false) {
    if (!collect_young(roots, cause)) break;
    if (const Claim claimed = claim(size, placement)) return claimed;
  }
  return {};
}

void G1Plan::compact_heap(const Roots& roots) {
  candidates_.drop_all();
  logged_counts_ = count_regions();
  std::vector<CompactionSource> sources;
  std::vector<Region*> small;
  regions_.for_each_in_use([&](Region& region) {
    if (region.is_large() && !memory_->marks.is_marked(object_at(regions_.begin_of(region))))
      return regions_.free(region);
    sources.push_back({regions_.contents_of(region), region.is_old(), region.is_large()});
    if (!region.is_large()) small.push_back(&region);
  });
  std::vector<Extent> destinations;
  destinations.reserve(small.size());
  for (const Region* region : small) destinations.push_back(regions_.addresses_of(*region));
  const std::vector<uint8_t*> tops = compact(*memory_, gang_, worker_count(), roots, sources, destinations);

  eden_.region = survivors_.region = old_.region = nullptr;
  for (size_t i = 0; i < small.size(); ++i) {
    if (tops[i] == destinations[i].begin) {
      regions_.free(*small[i]);
      continue;
    }
    small[i]->used = tops[i] - destinations[i].begin;
    small[i]->is_dirty = true;
    old_.region = small[i];
  }
  regions_.for_each_in_use([&](Region& region) {
    regions_.change(region, region.is_large() ? RegionKind::OldLarge : RegionKind::Old);
    memory_->zones.fill(regions_.addresses_of(region), Zone::Old);
  });
  recount_bytes();
}

void G1Plan::recount_bytes() {
  size_t bytes[static_cast<size_t>(Pool::Count)] = {};
  regions_.for_each_in_use(
      [&](const Region& region) { bytes[static_cast<size_t>(pool_of(region.kind))] += region.used; });
  std::copy(std::begin(bytes), std::end(bytes), bytes_in_);
}

// In whole regions, since that is what runs out.
size_t G1Plan::old_used() const {
  const RegionCounts counts = count_regions();
  return (counts.old + counts.large) * regions_.size();
}

void G1Plan::apply_sizes() {
  const size_t wanted = (sizes_.young_sizes().eden + regions_.size() / 2) / regions_.size();
  eden_count_ = std::max<size_t>(wanted, 1);
  eden_left_ = eden_count_ - std::min(eden_count_, regions_.count_of(RegionKind::Eden));
  old_left_ = eden_count_;
}

void G1Plan::trim(bool all) {
  const size_t young = all ? sizes_.limits().young_least : sizes_.young_size() * 5 / 4;
  const size_t old = all ? old_used() : std::max(old_used(), sizes_.old_kept());
  const size_t kept = std::max(old + young, is_held_by_budget() ? 0 : flags.MinHeapSize);
  regions_.trim(std::min(regions_.count_for(kept), most_regions()));
}

G1Plan::RegionCounts G1Plan::count_regions() const {
  return {regions_.count_of(RegionKind::Eden), regions_.count_of(RegionKind::Survivor),
          regions_.count_of(RegionKind::Old),
          regions_.count_of(RegionKind::YoungLarge) + regions_.count_of(RegionKind::OldLarge)};
}

// Those that are not about to be evacuated, and may hold references.
std::vector<Extent> G1Plan::old_parts() const {
  std::vector<Extent> parts;
  regions_.for_each_in_use([&](const Region& region) {
    const Extent contents = regions_.contents_of(region);
    const Ref<> first = object_at(contents.begin);
    if (!region.is_old() || is_collected(memory_->zones[first])) return;
    if (region.is_large() && first->klass().kind == ClassKind::PrimitiveArray) return;
    for (uint8_t* next = contents.begin; next < contents.end; next += regions_.size()) {
      parts.push_back({next, std::min(next + regions_.size(), contents.end)});
    }
  });
  return parts;
}

HeapLayout G1Plan::layout() const {
  HeapLayout layout{.has_remembered_sets = !cycle_};
  regions_.for_each_in_use([&](const Region& region) {
    (region.is_old() ? layout.old : layout.young).push_back(regions_.contents_of(region));
  });
  return layout;
}

void G1Plan::log_spaces(const Pause& pause) {
  if (!log_enabled(LogTag::GcHeap)) return;
  const uint64_t id = pause.logged.id();
  const RegionCounts before = logged_counts_, after = count_regions();
  log(LogTag::GcHeap, "GC({}) Eden regions: {}->{}({})", id, before.eden, after.eden, eden_count_);
  log(LogTag::GcHeap, "GC({}) Survivor regions: {}->{}({})", id, before.survivor, after.survivor,
      std::max(after.survivor, regions_.count_for(sizes_.young_sizes().survivor)));
  log(LogTag::GcHeap, "GC({}) Old regions: {}->{}", id, before.old, after.old);
  log(LogTag::GcHeap, "GC({}) Archive regions: 0->0", id);
  log(LogTag::GcHeap, "GC({}) Humongous regions: {}->{}", id, before.large, after.large);
}

HeapUsage G1Plan::usage() const {
  constexpr size_t kNone = SIZE_MAX;  // The young pools have no limit of their own.
  const HeapLimits& limits = sizes_.limits();
  const RegionCounts counts = count_regions();
  auto used = [&](Pool pool) { return bytes_in_[static_cast<size_t>(pool)].load(std::memory_order_relaxed); };
  const size_t eden = std::max(eden_count_, counts.eden) * regions_.size();
  const size_t survivor = counts.survivor * regions_.size();
  const size_t rest = limits.max - std::min(limits.max, eden + survivor);
  const size_t old = std::max(old_used(), std::min(sizes_.old_capacity(), rest));
  return {{Usage{limits.young_least, used(Pool::Eden), eden, kNone}, Usage{0, used(Pool::Survivor), survivor, kNone},
           Usage{std::min(limits.old_first, limits.max - limits.young_least), used(Pool::Tenured), old, limits.max}}};
}

}  // namespace ijen::heap
