#include "service/pools.h"

#include <algorithm>

#include "base/flags.h"
#include "base/mutex.h"
#include "code/code_cache.h"
#include "loading/class_space.h"
#include "service/clock.h"

namespace ijen::service {
namespace {

// The concurrent collector changes these while the program reads them.
constinit Mutex<LockRank::Leaf> mutex;
constinit CollectionReport last_reports[static_cast<size_t>(heap::Collector::Count)];
// Of the pools for which the heap keeps none. They are sampled when someone asks, and before they shrink.
constinit PerPool<Usage> peaks{};

// In the order of heap::Collector.
constexpr Manager kCollectorManagers[] = {Manager::YoungCollector, Manager::FullCollector, Manager::CycleCollector,
                                          Manager::YoungPauses, Manager::FullPauses};
static_assert(std::size(kCollectorManagers) == static_cast<size_t>(heap::Collector::Count));

// In the order of heap::NonHeapUsage.
constexpr Pool kNonHeapPools[] = {Pool::CodeCache, Pool::Metaspace, Pool::ClassSpace};

bool is_sum(Pool pool) { return pool == Pool::Young || pool == Pool::Heap; }
bool is_kept_by_heap(Pool pool) { return is_heap(pool) && !is_sum(pool); }

heap::Pool heap_pool(Pool pool) {
  switch (pool) {
    case Pool::Eden: return heap::Pool::Eden;
    case Pool::Survivor: return heap::Pool::Survivor;
    default: return heap::Pool::Tenured;
  }
}

// MemoryUsage refuses figures that are out of order, and these are read one by one while other threads allocate.
Usage in_order(Usage usage) {
  usage.max = std::max(usage.max, usage.used);
  usage.committed = std::clamp(usage.committed, usage.used, usage.max);
  return usage;
}

Usage part_of(const heap::HeapUsage& usage, Pool pool) {
  if (pool == Pool::Heap) return in_order({flags.InitialHeapSize, usage.used(), usage.committed(), heap::maximum()});
  if (pool != Pool::Young) return in_order(usage[heap_pool(pool)]);
  const Usage& eden = usage[heap::Pool::Eden];
  const Usage& survivor = usage[heap::Pool::Survivor];
  return in_order({eden.init, eden.used + survivor.used, eden.committed + survivor.committed, heap::maximum()});
}

Usage raise_peak(Pool pool, const Usage& now) {
  const Locked locked(mutex);
  Usage& peak = peaks[pool];
  peak = in_order({now.init, std::max(peak.used, now.used), std::max(peak.committed, now.committed), now.max});
  return peak;
}

}  // namespace

std::span<const Pool> shown_pools() {
  using enum Pool;
  static constexpr Pool kUsual[] = {CodeCache, Metaspace, ClassSpace, Eden, Survivor, Tenured};
  static constexpr Pool kTwoGenerations[] = {CodeCache, Metaspace, ClassSpace, Young, Tenured};
  static constexpr Pool kOneHeap[] = {CodeCache, Metaspace, ClassSpace, Heap};
  if (heap::hides_generations()) return kOneHeap;
  if (heap::guise() == heap::Guise::GenerationalZ) return kTwoGenerations;
  return kUsual;
}

std::vector<Manager> shown_managers() {
  std::vector<Manager> managers = {Manager::CodeCache, Manager::Metaspace};
  for (const heap::Collector collector : heap::shown_collectors()) managers.push_back(manager_of(collector));
  return managers;
}

const char* name_of(Pool pool) {
  switch (pool) {
    case Pool::CodeCache: return "CodeCache";
    case Pool::Metaspace: return "Metaspace";
    case Pool::ClassSpace: return "Compressed Class Space";
    case Pool::Young: return "ZGC Young Generation";
    case Pool::Heap: return heap::guise() == heap::Guise::Shenandoah ? "Shenandoah" : "ZHeap";
    default: return heap::name_of(heap_pool(pool));
  }
}

const char* name_of(Manager manager) {
  if (const std::optional<heap::Collector> collector = collector_of(manager)) return heap::name_of(*collector);
  return manager == Manager::CodeCache ? "CodeCacheManager" : "Metaspace Manager";
}

bool manages(Manager manager, Pool pool) {
  switch (manager) {
    case Manager::CodeCache: return pool == Pool::CodeCache;
    case Manager::Metaspace: return pool == Pool::Metaspace || pool == Pool::ClassSpace;
    default: return is_sum(pool) || (is_heap(pool) && heap::covers(*collector_of(manager), heap_pool(pool)));
  }
}

std::optional<heap::Collector> collector_of(Manager manager) {
  const Manager* found = std::ranges::find(kCollectorManagers, manager);
  if (found == std::end(kCollectorManagers)) return std::nullopt;
  return static_cast<heap::Collector>(found - kCollectorManagers);
}

Manager manager_of(heap::Collector collector) { return kCollectorManagers[static_cast<size_t>(collector)]; }

Usage usage_of(Pool pool) {
  switch (pool) {
    case Pool::CodeCache: return in_order({0, code_cache::used(), code_cache::committed(), code_cache::capacity()});
    case Pool::Metaspace: return in_order(metaspace_usage());
    case Pool::ClassSpace: return in_order({0, metaspace::used(), metaspace::committed(), metaspace::capacity()});
    default: return part_of(heap::current_usage(), pool);
  }
}

Usage heap_usage() { return usage_of(Pool::Heap); }

Usage non_heap_usage() {
  Usage sum;
  for (const Pool pool : kNonHeapPools) {
    const Usage usage = usage_of(pool);
    sum.used += usage.used;
    sum.committed += usage.committed;
    sum.max = sum.max == kNoLimit || usage.max > INT64_MAX - sum.max ? kNoLimit : sum.max + usage.max;
  }
  return sum;
}

Usage peak_usage_of(Pool pool) {
  return is_kept_by_heap(pool) ? in_order(heap::peak_usage(heap_pool(pool), heap::current_usage()))
                               : raise_peak(pool, usage_of(pool));
}

void reset_peak_usage(Pool pool) {
  if (is_kept_by_heap(pool)) return heap::reset_peak_usage(heap_pool(pool), heap::current_usage());
  const Locked locked(mutex);
  peaks[pool] = {};
}

std::optional<Usage> usage_after_collection(Pool pool) {
  if (!is_heap(pool)) return std::nullopt;
  if (is_sum(pool)) {
    // Every collection covers it.
    const heap::Collection minor = heap::totals_of(heap::Collector::Young).last;
    const heap::Collection major = heap::totals_of(heap::Collector::Full).last;
    return part_of(minor.end > major.end ? minor.after : major.after, pool);
  }
  return in_order(heap::usage_after_collection(heap_pool(pool), heap::current_usage()));
}

CollectionReport last_collection(heap::Collector collector) {
  const Locked locked(mutex);
  return last_reports[static_cast<size_t>(collector)];
}

Usage metaspace_usage() {
  const size_t used = class_metadata_bytes();
  const size_t in_chunks = metaspace::used();
  const size_t in_free_chunks = std::max(metaspace::committed(), in_chunks) - in_chunks;
  return {0, used, used + in_free_chunks, flags.MaxMetaspaceSize > INT64_MAX ? kNoLimit : flags.MaxMetaspaceSize};
}

heap::NonHeapUsage sample_pools() {
  for (const Pool pool : shown_pools()) {
    if (is_sum(pool)) raise_peak(pool, usage_of(pool));
  }
  heap::NonHeapUsage usages;
  for (size_t i = 0; i < usages.size(); ++i) {
    usages[i] = usage_of(kNonHeapPools[i]);
    raise_peak(kNonHeapPools[i], usages[i]);
  }
  return usages;
}

CollectionReport record_end_of_collection(const heap::Collection& collection) {
  CollectionReport report{.collector = heap::shown_as(collection.collector),
                          .pause_name = collection.pause_name,
                          .cause = collection.cause,
                          .start_millis = to_millis(collection.start),
                          .end_millis = to_millis(collection.end)};
  if (!heap::counts_only_pauses(collection.collector)) {
    for (size_t i = 0; i < std::size(kNonHeapPools); ++i)
      report.before[kNonHeapPools[i]] = collection.non_heap_before[i];
    for (const Pool pool : shown_pools()) {
      if (is_heap(pool)) report.before[pool] = part_of(collection.before, pool);
      report.after[pool] = is_heap(pool) ? part_of(collection.after, pool) : usage_of(pool);
    }
  }
  const Locked locked(mutex);
  CollectionReport& last = last_reports[static_cast<size_t>(report.collector)];
  report.number = last.number + 1;
  report.total_nanos = last.total_nanos + collection.end - collection.start;
  last = report;
  return report;
}

}  // namespace ijen::service
