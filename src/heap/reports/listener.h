// How the heap tells the management beans, the counters and the heap dumper of its collections.
#pragma once

#include <span>
#include <string>

#include "base/wired.h"
#include "heap/reports/statistics.h"

namespace ijen::heap {

// The caller is a running thread. The concurrent collector calls it while the program runs.
class CollectionListener {
 public:
  // Memory is about to be freed.
  virtual NonHeapUsage sample_usage() = 0;
  // One call ends before the next begins.
  virtual void collection_ended(const Collection& collection) = 0;
  // At the safepoint of a full collection, on either side of it, where the heap can be walked.
  virtual void before_full_collection(std::span<Thread* const> threads) = 0;
  virtual void after_full_collection(std::span<Thread* const> threads) = 0;
  // The log shows it beside the heap's own.
  virtual Usage metaspace_usage() = 0;
  virtual std::string name_of_thread(const Thread& thread) = 0;

 protected:
  ~CollectionListener() = default;
};
inline constinit Wired<CollectionListener> collection_listener;

}  // namespace ijen::heap
