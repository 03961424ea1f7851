#include "heap/reports/statistics.h"

#include <algorithm>

#include "base/flags.h"
#include "base/mutex.h"
#include "base/os.h"
#include "heap/reports/listener.h"
#include "library/version.h"

namespace ijen::heap {
namespace {

// Collections change these while every reader is stopped. Readers change only the peaks.
constinit std::array<CollectorTotals, static_cast<size_t>(Collector::Count)> totals;
constinit HeapUsage after_collection;
constinit HeapUsage peaks;
constinit Mutex<LockRank::Leaf> peak_mutex;

void raise_peaks(const HeapUsage& usage) {
  for (size_t i = 0; i < usage.pools.size(); ++i) {
    const Usage& now = usage.pools[i];
    Usage& peak = peaks.pools[i];
    peak = {now.init, std::max(peak.used, now.used), std::max(peak.committed, now.committed), now.max};
  }
}

}  // namespace

const char* name_of(Pool pool) {
  constexpr const char* kNames[][3] = {{"Eden Space", "Survivor Space", "Tenured Gen"},
                                       {"PS Eden Space", "PS Survivor Space", "PS Old Gen"},
                                       {"Par Eden Space", "Par Survivor Space", "CMS Old Gen"},
                                       {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"},
                                       {"ZGC Eden Space", "ZGC Survivor Space", "ZGC Old Generation"}};
  return kNames[static_cast<int>(algorithm())][static_cast<int>(pool)];
}

const char* name_of(Collector collector) {
  if (collector == Collector::Cycle) return "G1 Concurrent GC";
  constexpr const char* kNames[][2] = {{"Copy", "MarkSweepCompact"},
                                       {"PS Scavenge", "PS MarkSweep"},
                                       {"ParNew", "ConcurrentMarkSweep"},
                                       {"G1 Young Generation", "G1 Old Generation"},
                                       {"ZGC Minor Cycles", "ZGC Major Cycles"}};
  return kNames[static_cast<int>(algorithm())][static_cast<int>(collector)];
}

bool covers(Collector collector, Pool pool) {
  if (collector == Collector::Cycle) return pool == Pool::Tenured;
  return collector == Collector::Full || pool != Pool::Tenured || uses_regions();
}

bool is_shown(Collector collector) {
  return collector != Collector::Cycle || (algorithm() == Algorithm::G1 && known::jdk_version >= 21);
}

const char* name_of(CollectionCause cause) {
  switch (cause) {
    case CollectionCause::AllocationFailure: return "Allocation Failure";
    case CollectionCause::SystemGc: return "System.gc()";
    case CollectionCause::Metaspace: return "Metadata GC Threshold";
    case CollectionCause::MetaspaceFull: return "Metadata GC Clear Soft References";
    case CollectionCause::CodeCache: return "CodeCache GC Threshold";
    case CollectionCause::DiagnosticCommand: return "Diagnostic Command";
    case CollectionCause::HeapInspection: return "Heap Inspection Initiated GC";
    case CollectionCause::HeapDump: return "Heap Dump Initiated GC";
    case CollectionCause::MemoryBudget: return "Memory Budget";
    case CollectionCause::Idle: return algorithm() == Algorithm::G1 ? "G1 Periodic Collection" : "Idle";
    case CollectionCause::G1Evacuation: return "G1 Evacuation Pause";
    case CollectionCause::G1LargeAllocation: return "G1 Humongous Allocation";
    case CollectionCause::G1Compaction: return "G1 Compaction Pause";
    case CollectionCause::CmsInitialMark: return "CMS Initial Mark";
    case CollectionCause::CmsRemark: return "CMS Final Remark";
    case CollectionCause::AllocationRate: return "Allocation Rate";
    case CollectionCause::AllocationStall: return "Allocation Stall";
    case CollectionCause::Stress: break;
  }
  return "CollectEvery";
}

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
  const Locked locked(peak_mutex);
  raise_peaks(now);
  return peaks[pool];
}

void reset_peak_usage(Pool pool, const HeapUsage& now) {
  const Locked locked(peak_mutex);
  peaks[pool] = now[pool];
}

Usage usage_after_collection(Pool pool, const HeapUsage& now) {
  return {now[pool].init, after_collection[pool].used, after_collection[pool].committed, now[pool].max};
}

CollectorTotals totals_of(Collector collector) { return totals[static_cast<size_t>(collector)]; }

int64_t nanos_since_full_collection() { return uptime_nanos() - totals_of(Collector::Full).last.end; }

uint64_t allocated_bytes(const Thread& thread) {
  const Tlab& tlab = thread.mutator.tlab;
  // Another thread's may be in the middle of a refill.
  const bool is_consistent = tlab.start != nullptr && tlab.top >= tlab.start;
  return tlab.allocated_before + (is_consistent ? tlab.top - tlab.start : 0);
}

void record_collection(const Collection& collection) {
  CollectorTotals& total = totals[static_cast<size_t>(collection.collector)];
  total = {total.count + 1, total.nanos + collection.end - collection.start, collection};
  if (!is_shown(collection.collector)) return;
  raise_peaks(collection.before);
  raise_peaks(collection.after);
  for (const Pool pool : {Pool::Eden, Pool::Survivor}) {
    if (covers(collection.collector, pool)) after_collection[pool] = collection.after[pool];
  }
  if (collection.has_covered_old) after_collection[Pool::Tenured] = collection.after[Pool::Tenured];
  collection_listener->collection_ended(collection);
}

void reset_statistics() {
  totals = {};
  rare_paths = {};
  after_collection = peaks = {};
}

}  // namespace ijen::heap
