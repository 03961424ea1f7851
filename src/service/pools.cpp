#include "service/pools.h"

#include <algorithm>

#include "base/flags.h"
#include "base/mutex.h"
#include "code/code_cache.h"
#include "loading/class_space.h"
#include "service/clock.h"

namespace ijen::service {
namespace {

// Collections change these while every reader is stopped.
constinit PerPool<Usage> before_collection{};
constinit CollectionReport last_reports[static_cast<size_t>(heap::Collector::Count)];
constinit std::atomic<void (*)(const CollectionReport&)> report_listener = nullptr;

// Of the pools outside the heap, which keeps its own. They are sampled when someone asks, and before each collection,
// since that is when they shrink.
constinit PerPool<Usage> peaks{};
constinit Mutex<LockRank::Leaf> peak_mutex;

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

Usage raise_peak(Pool pool, const Usage& now) {
  const Locked locked(peak_mutex);
  Usage& peak = peaks[pool];
  peak = in_order({now.init, std::max(peak.used, now.used), std::max(peak.committed, now.committed), now.max});
  return peak;
}

}  // namespace

const char* name_of(Pool pool) {
  switch (pool) {
    case Pool::CodeCache: return "CodeCache";
    case Pool::Metaspace: return "Metaspace";
    case Pool::ClassSpace: return "Compressed Class Space";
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
    default: return is_heap(pool) && heap::covers(*collector_of(manager), heap_pool(pool));
  }
}

std::optional<heap::Collector> collector_of(Manager manager) {
  if (manager == Manager::YoungCollector) return heap::Collector::Young;
  if (manager == Manager::FullCollector) return heap::Collector::Full;
  if (manager == Manager::CycleCollector) return heap::Collector::Cycle;
  return std::nullopt;
}

Manager manager_of(heap::Collector collector) {
  if (collector == heap::Collector::Cycle) return Manager::CycleCollector;
  return collector == heap::Collector::Young ? Manager::YoungCollector : Manager::FullCollector;
}

Usage usage_of(Pool pool) {
  switch (pool) {
    case Pool::CodeCache: return in_order({0, code_cache::used(), code_cache::committed(), code_cache::capacity()});
    case Pool::Metaspace: return in_order(metaspace_usage());
    case Pool::ClassSpace: return in_order({0, metaspace::used(), metaspace::committed(), metaspace::capacity()});
    default: return in_order(heap::current_usage()[heap_pool(pool)]);
  }
}

Usage heap_usage() {
  const heap::HeapUsage now = heap::current_usage();
  return in_order({flags.InitialHeapSize, now.used(), now.committed(), heap::maximum()});
}

Usage non_heap_usage() {
  Usage sum;
  for (const Pool pool : kPools) {
    if (is_heap(pool)) continue;
    const Usage usage = usage_of(pool);
    sum.used += usage.used;
    sum.committed += usage.committed;
    sum.max = sum.max == kNoLimit || usage.max > INT64_MAX - sum.max ? kNoLimit : sum.max + usage.max;
  }
  return sum;
}

Usage peak_usage_of(Pool pool) {
  return is_heap(pool) ? in_order(heap::peak_usage(heap_pool(pool), heap::current_usage()))
                       : raise_peak(pool, usage_of(pool));
}

void reset_peak_usage(Pool pool) {
  if (is_heap(pool)) return heap::reset_peak_usage(heap_pool(pool), heap::current_usage());
  const Locked locked(peak_mutex);
  peaks[pool] = {};
}

std::optional<Usage> usage_after_collection(Pool pool) {
  if (!is_heap(pool)) return std::nullopt;
  return in_order(heap::usage_after_collection(heap_pool(pool), heap::current_usage()));
}

CollectionReport last_collection(heap::Collector collector) { return last_reports[static_cast<size_t>(collector)]; }

Usage metaspace_usage() {
  const size_t used = class_metadata_bytes();
  const size_t in_chunks = metaspace::used();
  const size_t in_free_chunks = std::max(metaspace::committed(), in_chunks) - in_chunks;
  return {0, used, used + in_free_chunks, flags.MaxMetaspaceSize > INT64_MAX ? kNoLimit : flags.MaxMetaspaceSize};
}

void record_start_of_collection() {
  for (const Pool pool : kPools) {
    before_collection[pool] = usage_of(pool);
    if (!is_heap(pool)) raise_peak(pool, before_collection[pool]);
  }
}

void record_end_of_collection(const heap::Collection& collection) {
  CollectionReport& report = last_reports[static_cast<size_t>(collection.collector)];
  report = {heap::totals_of(collection.collector).count,
            collection.collector,
            collection.cause,
            to_millis(collection.start),
            to_millis(collection.end),
            before_collection};
  for (const Pool pool : kPools) report.after[pool] = usage_of(pool);
  if (const auto listener = report_listener.load()) listener(report);
}

void listen_to_collections(void (*listener)(const CollectionReport&)) { report_listener = listener; }

}  // namespace ijen::service
