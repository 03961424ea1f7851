#include "heap/reports/statistics.h"

#include <algorithm>

#include "base/flags.h"
#include "base/mutex.h"
#include "base/os.h"
#include "heap/reports/listener.h"

namespace ijen::heap {
namespace {

// The concurrent collector changes these while the program reads them.
constinit Mutex<LockRank::Leaf> mutex;
constinit std::array<CollectorTotals, static_cast<size_t>(Collector::Count)> totals;
constinit HeapUsage after_collection;
constinit HeapUsage peaks;

void raise_peaks(const HeapUsage& usage) {
  for (size_t i = 0; i < usage.pools.size(); ++i) {
    const Usage& now = usage.pools[i];
    Usage& peak = peaks.pools[i];
    peak = {now.init, std::max(peak.used, now.used), std::max(peak.committed, now.committed), now.max};
  }
}

bool is_shown(Collector collector) { return std::ranges::count(shown_collectors(), shown_as(collector)) != 0; }

void add_to_figures(const Collection& collection) {
  const Locked locked(mutex);
  CollectorTotals& total = totals[static_cast<size_t>(collection.collector)];
  total = {total.count + 1, total.nanos + collection.end - collection.start, collection};
  if (!is_shown(collection.collector) || counts_only_pauses(collection.collector)) return;
  raise_peaks(collection.after);
  for (const Pool pool : {Pool::Eden, Pool::Survivor}) {
    if (covers(collection.collector, pool)) after_collection[pool] = collection.after[pool];
  }
  if (collection.has_covered_old) after_collection[Pool::Tenured] = collection.after[Pool::Tenured];
}

}  // namespace

size_t HeapUsage::used() const {
  size_t sum = 0;
  for (const Usage& pool : pools) sum += pool.used;
  return sum;
}

size_t HeapUsage::committed() const {
  size_t sum = 0;
  for (const Usage& pool : pools) sum += pool.committed;
  // Promotion can take the old generation past its capacity, and so the sum past the limit, until a full collection.
  return std::min(sum, std::max(flags.MaxHeapSize, used()));
}

Usage peak_usage(Pool pool, const HeapUsage& now) {
  const Locked locked(mutex);
  raise_peaks(now);
  return peaks[pool];
}

void reset_peak_usage(Pool pool, const HeapUsage& now) {
  const Locked locked(mutex);
  peaks[pool] = now[pool];
}

Usage usage_after_collection(Pool pool, const HeapUsage& now) {
  const Locked locked(mutex);
  return {now[pool].init, after_collection[pool].used, after_collection[pool].committed, now[pool].max};
}

CollectorTotals totals_of(Collector collector) {
  const Locked locked(mutex);
  return totals[static_cast<size_t>(collector)];
}

int64_t nanos_since_full_collection() { return uptime_nanos() - totals_of(Collector::Full).last.end; }

uint64_t allocated_bytes(const Thread& thread) {
  const Tlab& tlab = thread.mutator.tlab;
  // Another thread's may be in the middle of a refill.
  const bool is_consistent = tlab.start != nullptr && tlab.top >= tlab.start;
  return tlab.allocated_before + (is_consistent ? tlab.top - tlab.start : 0);
}

NonHeapUsage sample_usage(const HeapUsage& now) {
  {
    const Locked locked(mutex);
    raise_peaks(now);
  }
  return collection_listener->sample_usage();
}

void record_collection(const Collection& collection) {
  add_to_figures(collection);
  if (is_shown(collection.collector) && !collection.is_part_of_major) collection_listener->collection_ended(collection);
}

void reset_statistics() {
  totals = {};
  std::construct_at(&rare_paths);
  after_collection = peaks = {};
}

}  // namespace ijen::heap
