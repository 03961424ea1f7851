#include "heap/policy/algorithm.h"

#include <algorithm>

#include "base/flags.h"
#include "base/os.h"

namespace ijen::heap {

Algorithm algorithm() {
  if (flags.UseSerialGC) return Algorithm::Serial;
  if (flags.UseParallelGC) return Algorithm::Parallel;
  if (flags.UseZGC || flags.UseShenandoahGC) return Algorithm::Concurrent;
  return flags.UseConcMarkSweepGC ? Algorithm::Cms : Algorithm::G1;
}

bool uses_regions() { return algorithm() == Algorithm::G1 || algorithm() == Algorithm::Concurrent; }

bool has_concurrent_cycles() { return algorithm() == Algorithm::Cms || uses_regions(); }

int worker_count() { return algorithm() == Algorithm::Serial ? 1 : static_cast<int>(flags.ParallelGCThreads); }

int concurrent_worker_count() { return static_cast<int>(flags.ConcGCThreads); }

void settle_thread_counts() {
  if (algorithm() == Algorithm::Serial) return;
  if (flags.ParallelGCThreads == 0) {
    constexpr int kAllUsed = 8;  // More seldom pay in full.
    const int processors = processor_count();
    flags.ParallelGCThreads = std::min(processors, kAllUsed + (processors - kAllUsed) * 5 / 8);
  }
  if (algorithm() == Algorithm::Parallel) return;
  if (flags.ConcGCThreads == 0) flags.ConcGCThreads = (flags.ParallelGCThreads + 3) / 4;
  flags.ConcGCThreads = std::min(flags.ConcGCThreads, flags.ParallelGCThreads);
  if (!flags.is_set(Flag::G1ConcRefinementThreads)) flags.G1ConcRefinementThreads = flags.ConcGCThreads;
}

}  // namespace ijen::heap
