// The VM's memory as pools and the managers of pools, under HotSpot's names. The caller is a running thread.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "heap/reports/statistics.h"

namespace ijen::service {

// The class space is the part of metaspace that arenas take, and it is counted in both, as on HotSpot.
// `Young` and `Heap` are sums, which the concurrent collector shows in place of their parts.
enum class Pool : uint8_t { CodeCache, Metaspace, ClassSpace, Eden, Survivor, Tenured, Young, Heap, Count };

enum class Manager : uint8_t {
  CodeCache,
  Metaspace,
  YoungCollector,
  FullCollector,
  CycleCollector,
  YoungPauses,
  FullPauses,
  Count
};

// Those that have a bean, in the order in which a program sees them.
std::span<const Pool> shown_pools();
std::vector<Manager> shown_managers();

template <class T>
struct PerPool : std::array<T, static_cast<size_t>(Pool::Count)> {
  T& operator[](Pool pool) { return this->data()[static_cast<size_t>(pool)]; }
  const T& operator[](Pool pool) const { return this->data()[static_cast<size_t>(pool)]; }
};

const char* name_of(Pool pool);
const char* name_of(Manager manager);
inline bool is_heap(Pool pool) {
  return pool != Pool::CodeCache && pool != Pool::Metaspace && pool != Pool::ClassSpace;
}
// The young spaces fill up all the time, so a threshold would tell nothing.
inline bool has_usage_threshold(Pool pool) {
  return pool != Pool::Eden && pool != Pool::Survivor && pool != Pool::Young;
}
bool manages(Manager manager, Pool pool);
// Nothing for a manager that is no collector.
std::optional<heap::Collector> collector_of(Manager manager);
Manager manager_of(heap::Collector collector);

using heap::Usage;
inline constexpr size_t kNoLimit = SIZE_MAX;  // Java sees -1.

Usage usage_of(Pool pool);
Usage metaspace_usage();
Usage heap_usage();
Usage non_heap_usage();
Usage peak_usage_of(Pool pool);
void reset_peak_usage(Pool pool);
// Nothing for a pool outside the heap.
std::optional<Usage> usage_after_collection(Pool pool);

// A collection with what it did to every pool. As on HotSpot, the usages are zero if its collector counts only pauses.
struct CollectionReport {
  uint64_t number = 0;                                 // Among those of its collector, from 1.
  int64_t total_nanos = 0;                             // Of those so far.
  heap::Collector collector = heap::Collector::Young;  // One that is shown.
  const char* pause_name = nullptr;
  CollectionCause cause = CollectionCause::AllocationFailure;
  int64_t start_millis = 0;  // Of uptime.
  int64_t end_millis = 0;
  PerPool<Usage> before{};
  PerPool<Usage> after{};
};

// Its number is 0 if there has been none.
CollectionReport last_collection(heap::Collector collector);

// These two are for every collection, since a bean may ask about one that came before it.
heap::NonHeapUsage sample_pools();
CollectionReport record_end_of_collection(const heap::Collection& collection);

}  // namespace ijen::service
