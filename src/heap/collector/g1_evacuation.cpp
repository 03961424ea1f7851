// G1's young and mixed collections.
#include "base/flags.h"
#include "base/os.h"
#include "heap/collector/g1.h"

namespace ijen::heap {
namespace {

// Work is counted in bytes copied. A card costs about as much as its size in those.
constexpr size_t kWorkPerCard = kBlockSize, kTellingWork = 1 * MiB;
constexpr double kMixedPartOfPause = 0.55;  // Of MaxGCPauseMillis: predictions err, and the goal is for the worst.
constexpr uint8_t kLargeYoungAge = 3;

}  // namespace

bool G1Plan::collect_young(const Roots& roots, CollectionCause cause) {
  if (free_count() == 0 && regions_.count_of(RegionKind::YoungLarge) == 0) return false;
  return evacuate_regions(roots, cause, !cycle_ && candidates_.waiting().empty() && old_used() > marking_threshold());
}

// False if copies failed and at most one region is free.
bool G1Plan::evacuate_regions(const Roots& roots, CollectionCause cause, bool starts_cycle) {
  heed_budget();
  if (starts_cycle) candidates_.drop_all();
  const size_t group_count = cycle_ ? 0 : choose_groups();
  const char* name = starts_cycle ? "Young (Concurrent Start)" : group_count != 0 ? "Young (Mixed)" : "Young (Normal)";
  Pause pause = begin_pause(roots, name, cause);
  logged_counts_ = count_regions();
  const bool promotes_all = leaves_no_survivors(cause);

  set_young_zones(promotes_all);
  EvacuationOrder order{.moves_old_objects = group_count != 0};
  size_t group_cards = 0;
  for (const Candidates::Group& group : candidates_.waiting().first(group_count)) {
    order.merged_groups |= group.bit;
    group_cards += group.cards;
    for (const Region* region : group.regions) {
      memory_->zones.fill(regions_.addresses_of(*region), Zone::CollectedOld);
      memory_->objects.clear(regions_.contents_of(*region));
    }
  }
  const std::vector<Extent> parts = old_parts();
  order.old_parts = parts;
  eden_.region = survivors_.region = nullptr;
  survivor_bytes_left_ = static_cast<ptrdiff_t>(sizes_.young_sizes().survivor);
  const EvacuationResult result = evacuate_zones(roots, pause, order, promotes_all);

  if (!result.failed.empty()) log(LogTag::Gc, "GC({}) To-space exhausted", pause.logged.id());
  free_collected_regions(result);
  if (group_count != 0) candidates_.remove(group_count);
  heed_budget();
  learn_from(pause, result, group_cards, finds_eden_full(cause));
  apply_sizes();
  trim(false);
  choose_tenuring_threshold(result.ages);
  if (starts_cycle) begin_marking(roots, result.survivors);
  pause.collection.has_covered_old = group_count != 0;
  end_pause(roots, pause, Collector::Young);
  if (starts_cycle) {
    whole_cycle_.emplace(LogTag::Gc, cycle_->id, "Mark Cycle");
    whole_marking_.emplace(LogTag::GcMarking, cycle_->id, "Mark");
    enter_phase(LogTag::GcMarking, "Mark From Roots");
  }
  return result.failed.empty() || free_count() > 1;
}

// How many of the waiting groups this pause evacuates.
size_t G1Plan::choose_groups() const {
  const std::span<const Candidates::Group> waiting = candidates_.waiting();
  const bool is_pressed = old_used() > std::max(sizes_.old_capacity(), sizes_.old_limit() / 4 * 3);
  const size_t least = is_pressed ? (candidates_.first_count() - 1) / flags.G1MixedGCCountTarget + 1 : 1;
  double nanos_left = static_cast<double>(flags.MaxGCPauseMillis) * 1e6 * kMixedPartOfPause - young_nanos_;
  // More than a young generation's worth would also raise the heap's peak.
  const size_t room =
      std::min(free_count() * regions_.size() / 4 * 3, std::max(sizes_.young_size(), sizes_.old_capacity() / 8));
  size_t copied = young_bytes_;
  size_t count = 0;
  for (; count < waiting.size(); ++count) {
    nanos_left -= static_cast<double>(waiting[count].live + waiting[count].cards * kWorkPerCard) * nanos_per_work_;
    copied += waiting[count].live;
    if (count >= least && nanos_left < 0) break;
    if (count != 0 && copied > room) break;
  }
  return count;
}

void G1Plan::set_young_zones(bool promotes_all) {
  regions_.for_each_in_use([&](Region& region) {
    if (region.is_old()) return;
    Zone zone = Zone::CollectedYoung;
    if (region.is_large()) {
      // One that holds references would be scanned whole by every young collection.
      const bool is_leaf = object_at(regions_.begin_of(region))->klass().kind == ClassKind::PrimitiveArray;
      const bool stays =
          is_leaf && !promotes_all && region.age < std::min<uint64_t>(kLargeYoungAge, flags.MaxTenuringThreshold);
      zone = stays ? Zone::LargeStayingYoung : Zone::LargeTurningOld;
    }
    memory_->zones.fill(regions_.addresses_of(region), zone);
  });
}

void G1Plan::free_collected_regions(const EvacuationResult& result) {
  auto keep = [&](Region& region, RegionKind kind, Zone zone) {
    regions_.change(region, kind);
    memory_->zones.fill(regions_.addresses_of(region), zone);
  };
  for (const Ref<> object : result.large) {
    Region& region = *regions_.region_at(object.get());
    ++region.age;
    if (memory_->zones[object] == Zone::LargeStayingYoung) {
      keep(region, RegionKind::YoungLarge, Zone::Survivors);
    } else {
      keep(region, RegionKind::OldLarge, Zone::Old);
      memory_->objects.add(address_of(object), region.used);
    }
  }
  // Such a region is old from now on, and has no other objects. The next marking finds it nearly empty.
  for (const Ref<> object : result.failed) {
    keep(*regions_.region_at(object.get()), RegionKind::Old, Zone::Old);
    memory_->objects.add(address_of(object), object->size());
  }
  regions_.for_each_in_use([&](Region& region) {
    if (is_collected(memory_->zones[object_at(regions_.begin_of(region))])) regions_.free(region);
  });
  recount_bytes();
}

void G1Plan::learn_from(const Pause& pause, const EvacuationResult& result, size_t group_cards, bool was_eden_full) {
  const int64_t now = uptime_nanos();
  const auto nanos = static_cast<double>(now - pause.collection.start);
  const size_t work = result.young_bytes + result.old_bytes + result.cards * kWorkPerCard;
  const size_t old_work = std::min(work, result.old_bytes + group_cards * kWorkPerCard);
  if (work > kTellingWork) nanos_per_work_ = (nanos_per_work_ + nanos / static_cast<double>(work)) / 2;
  young_nanos_ = nanos * (1 - static_cast<double>(old_work) / static_cast<double>(work + 1));
  young_bytes_ = result.young_bytes;
  if (was_eden_full)
    sizes_.after_young_collection(now - static_cast<int64_t>(young_nanos_), now, old_used(),
                                  survival_in(pause, result));
}

bool G1Plan::tidy_when_idle(const Roots& roots) {
  return !candidates_.waiting().empty() && evacuate_regions(roots, CollectionCause::Idle, false);
}

}  // namespace ijen::heap
