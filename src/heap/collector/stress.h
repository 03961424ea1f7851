// The flags that force a collector down its rare paths: CollectEvery, FailPromotionEvery and FailEvacuationEvery.
#pragma once

#include <atomic>
#include <cstdint>

#include "heap/trace/evacuation.h"

namespace ijen::heap {

class Plan;

class Stress {
 public:
  // For each allocation under CollectEvery. Any thread may call it.
  bool is_collection_due();
  // Mostly a young collection, now and then a concurrent cycle, and seldom a full collection. Any thread may call it.
  enum class Kind : uint8_t { Young, Cycle, Full };
  Kind next_kind();
  // That one, at a stop of the world.
  void collect(Plan& plan, const Roots& roots);
  // For each evacuation.
  void plant_failures(EvacuationOrder& order);

 private:
  std::atomic<uint64_t> allocations_ = 0;
  std::atomic<uint64_t> collections_ = 0;
  uint64_t evacuations_ = 0;
};

}  // namespace ijen::heap
