// How the heap tells the management beans, the counters and the heap dumper of its collections.
#pragma once

#include <span>

#include "base/wired.h"
#include "heap/reports/statistics.h"

namespace ijen::heap {

// Each function is called at the collection's safepoint.
class CollectionListener {
 public:
  virtual void collection_begins() = 0;
  virtual void collection_ended(const Collection& collection) = 0;
  // On either side of a full collection, where the heap can be walked.
  virtual void before_full_collection(std::span<Thread* const> threads) = 0;
  virtual void after_full_collection(std::span<Thread* const> threads) = 0;
  // The log shows it beside the heap's own.
  virtual Usage metaspace_usage() = 0;

 protected:
  ~CollectionListener() = default;
};
inline constinit Wired<CollectionListener> collection_listener;

}  // namespace ijen::heap
