// The VM's memory as pools and the managers of pools, under HotSpot's names. The caller is a running thread.
#pragma once

#include <array>

#include "heap/reports/statistics.h"

namespace ijen::service {

// The class space is the part of metaspace that arenas take, and it is counted in both, as on HotSpot.
enum class Pool : uint8_t { CodeCache, Metaspace, ClassSpace, Eden, Survivor, Tenured };
inline constexpr std::array kPools = {Pool::CodeCache, Pool::Metaspace, Pool::ClassSpace,
                                      Pool::Eden,      Pool::Survivor,  Pool::Tenured};

enum class Manager : uint8_t { CodeCache, Metaspace, YoungCollector, FullCollector, CycleCollector };
inline constexpr std::array kManagers = {Manager::CodeCache, Manager::Metaspace, Manager::YoungCollector,
                                         Manager::FullCollector, Manager::CycleCollector};

template <class T>
struct PerPool : std::array<T, kPools.size()> {
  T& operator[](Pool pool) { return this->data()[static_cast<size_t>(pool)]; }
  const T& operator[](Pool pool) const { return this->data()[static_cast<size_t>(pool)]; }
};

const char* name_of(Pool pool);
const char* name_of(Manager manager);
inline bool is_heap(Pool pool) { return pool == Pool::Eden || pool == Pool::Survivor || pool == Pool::Tenured; }
// The young spaces fill up all the time, so a threshold would tell nothing.
inline bool has_usage_threshold(Pool pool) { return pool != Pool::Eden && pool != Pool::Survivor; }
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

// A collection with what it did to every pool.
struct CollectionReport {
  uint64_t number = 0;  // Among those of its collector, from 1.
  heap::Collector collector = heap::Collector::Young;
  CollectionCause cause = CollectionCause::AllocationFailure;
  int64_t start_millis = 0;  // Of uptime.
  int64_t end_millis = 0;
  PerPool<Usage> before{};
  PerPool<Usage> after{};
};

// Its number is 0 if there has been none.
CollectionReport last_collection(heap::Collector collector);

// For every collection, since a bean may ask about one that came before it.
void record_start_of_collection();
void record_end_of_collection(const heap::Collection& collection);
// `listener` is called at the safepoint of every later collection.
void listen_to_collections(void (*listener)(const CollectionReport& report));

}  // namespace ijen::service
