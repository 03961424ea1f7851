// G1's concurrent cycle: marking, the remark, rebuilding the remembered sets, and the cleanup.
#include "base/flags.h"
#include "base/os.h"
#include "heap/collector/g1.h"
#include "heap/trace/satb.h"
#include "thread/safepoint.h"

namespace ijen::heap {

size_t G1Plan::marking_threshold() const {
  if (!flags.is_set(Flag::InitiatingHeapOccupancyPercent)) return sizes_.marking_threshold();
  return std::min(sizes_.marking_threshold(), sizes_.ceiling() / 100 * flags.InitiatingHeapOccupancyPercent);
}

void G1Plan::begin_marking(const Roots& roots, std::span<const Extent> survivors) {
  regions_.for_each_in_use([&](const Region& region) {
    const Extent contents = regions_.contents_of(region);
    if (region.is_old()) memory_->mark_limits.fill(contents, object_at(contents.end).bits());
  });
  begin_cycle(roots, survivors);
  satb::begin(*memory_, roots.threads);
}

bool G1Plan::work_concurrently(Thread& self) {
  if (!cycle_) return false;
  auto should_stop = [&] { return is_safepoint_wanted(self); };
  const auto workers = static_cast<int>(flags.ConcGCThreads);
  const bool is_marking = cycle_->marker.has_value();
  if (is_marking) {
    // What the program logs is mostly marked already, so this ends.
    do {
      if (!cycle_->marker->trace(workers, should_stop)) return true;
    } while (satb::feed(*cycle_->marker));
  } else if (!candidates_.rebuild(gang_, workers, should_stop)) {
    return true;
  }

  // Nothing moves in these pauses, so they need not wait for critical regions. Another's pause may end the cycle first.
  at_safepoint(self, [&, id = cycle_->id](std::span<Thread* const> threads) {
    if (!cycle_ || cycle_->id != id) return;
    end_phase();
    is_marking ? remark({threads, client()}) : clean_up({threads, client()});
  });
  return true;
}

void G1Plan::remark(const Roots& roots) {
  Pause pause = begin_pause_of_cycle(roots, "Remark");
  Marker& marker = *cycle_->marker;
  satb::end(roots.threads);
  satb::feed(marker);
  // A thread can get hold of a class that the snapshot lacks, as the optimizer does from a profile.
  marker.add_roots(roots);
  marker.trace(worker_count(), [] { return false; });
  client().visit_constants_of_live_code([&](Ref<> object) { return marker.is_live(object); },
                                        [&](StoredRef& object) { marker.add(object); });
  marker.finish(roots);
  clear_dead_weak_roots(roots);
  live_at_remark_ = marker.live_bytes();
  used_at_remark_ = old_used();
  reclaim_and_choose_candidates();
  end_marking();
  end_pause(roots, pause, std::nullopt);
  whole_marking_->end();
  enter_phase(LogTag::GcMarking, "Rebuild Remembered Sets");
}

void G1Plan::reclaim_and_choose_candidates() {
  std::vector<Candidates::Occupancy> marked;
  regions_.for_each_in_use([&](Region& region) {
    if (region.kind == RegionKind::Old) marked.push_back({&region, 0});
    if (region.kind != RegionKind::OldLarge) return;
    const Ref<> object = object_at(regions_.begin_of(region));
    if (!cycle_->marker->is_live(object)) {
      regions_.free(region);
    } else if (memory_->marks.is_marked(object)) {
      live_at_remark_ += regions_.addresses_of(region).size() - region.used;
    }
  });
  // Dead objects leave the index now: their classes may be gone, so no scan of a card may meet them.
  gang_.for_each(worker_count(), marked.size(), [&](size_t part, int /*worker*/) {
    const Extent contents = regions_.contents_of(*marked[part].region);
    uint8_t* limit =
        std::max(contents.begin, address_of(Ref<>::from_bits(memory_->mark_limits[object_at(contents.begin)])));
    marked[part].live = memory_->objects.keep_marked(memory_->marks, {contents.begin, limit}) + (contents.end - limit);
  });
  std::erase_if(marked, [&](const Candidates::Occupancy& each) {
    if (each.region == old_.region) return true;
    if (each.live == 0) regions_.free(*each.region);
    return each.live == 0;
  });
  recount_bytes();
  candidates_.choose(std::move(marked), old_parts());
}

void G1Plan::clean_up(const Roots& roots) {
  Pause pause = begin_pause_of_cycle(roots, "Cleanup");
  sizes_.after_concurrent_cycle(cycle_->start, uptime_nanos(), live_at_remark_, cycle_->old_used,
                                std::max(used_at_remark_, old_used()));
  trim(false);
  end_cycle();
  end_pause(roots, pause, std::nullopt);
  whole_cycle_->end();
}

void G1Plan::abandon_cycle(const Roots& roots, CollectionCause /*cause*/) {
  log(LogTag::GcMarking, "GC({}) Concurrent Mark Abort", cycle_->id);
  satb::abandon(roots.threads);
  end_cycle();
  whole_cycle_->end();
}

}  // namespace ijen::heap
