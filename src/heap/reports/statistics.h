// The heap's figures, as the management beans and the log report them. The caller is a running thread.
#pragma once

#include <array>
#include <optional>

#include "heap/policy/algorithm.h"
#include "heap/reports/names.h"
#include "thread/thread.h"

namespace ijen::heap {

// In bytes.
struct Usage {
  size_t init = 0;
  size_t used = 0;
  size_t committed = 0;
  size_t max = 0;
};

struct HeapUsage {
  std::array<Usage, static_cast<size_t>(Pool::Count)> pools;

  Usage& operator[](Pool pool) { return pools[static_cast<size_t>(pool)]; }
  const Usage& operator[](Pool pool) const { return pools[static_cast<size_t>(pool)]; }
  size_t used() const;
  size_t committed() const;
};

// The code cache, metaspace and the class space.
using NonHeapUsage = std::array<Usage, 3>;

// Times are uptime_nanos().
struct Collection {
  Collector collector = Collector::Young;
  CollectionCause cause = CollectionCause::AllocationFailure;
  int64_t start = 0;
  int64_t end = 0;
  HeapUsage before{};
  HeapUsage after{};
  NonHeapUsage non_heap_before{};
  bool has_covered_old = false;
  bool is_part_of_major = false;     // The beans then count only the whole.
  const char* pause_name = nullptr;  // For a collector that counts only pauses.
};

struct CollectorTotals {
  uint64_t count = 0;
  int64_t nanos = 0;
  Collection last;  // If there has been one.
};

// These three take the heap's usage as it is now.
Usage peak_usage(Pool pool, const HeapUsage& now);
void reset_peak_usage(Pool pool, const HeapUsage& now);
// After the last collection that covered the pool; nothing used or committed if there was none.
Usage usage_after_collection(Pool pool, const HeapUsage& now);

int64_t nanos_since_full_collection();
CollectorTotals totals_of(Collector collector);

// What else jstat shows. Collections change it.
struct PolicyFigures {
  std::atomic<std::optional<uint32_t>> tenuring_threshold;  // From the first young collection on.
  std::array<std::atomic<size_t>, 16> surviving_bytes;      // By age.
};
inline constinit PolicyFigures policy_figures;

// How often collections have taken paths that most never take. The tests check by these that they reach them.
struct RarePaths {
  uint64_t shared_evacuations = 0;  // Those that a helper joined.
  uint64_t failed_copies = 0;
  uint64_t spilled_objects = 0;  // From a full mark stack.
  std::atomic<uint64_t> skipped_stacks = 0;
  std::atomic<uint64_t> refined_cards = 0;  // That needed no pause.
};
inline constinit RarePaths rare_paths;

// Over the thread's life. It is the current thread, or else the figure is approximate.
uint64_t allocated_bytes(const Thread& thread);

// For the collector, before it frees memory: lets the peaks and the thresholds of the beans see the usage as it is.
NonHeapUsage sample_usage(const HeapUsage& now);
// For the collector: counts a collection, or starts again from none.
void record_collection(const Collection& collection);
void reset_statistics();

}  // namespace ijen::heap
