// How large the generations are.
//
// The limits are HotSpot's, but the sizes start far below them, since only the pages that are touched cost memory. The
// young generation doubles while its collections take more of the time than GCTimeRatio allows, and shrinks when they
// take next to none or miss the goal for pauses. The old generation's capacity, at which a full collection starts and
// by which a concurrent cycle should end, follows what the last one left.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/bits.h"
#include "heap/policy/pause_goal.h"
#include "object/alignment.h"

namespace ijen::heap {

// The old and the young generation both take addresses, from above metaspace to as far as references reach.
inline size_t address_space() { return reach_of_references(object_alignment()) - 1 * GiB - 64 * MiB; }
// 30.5 GiB for the least alignment, and twice as much for each next one.
constexpr size_t largest_heap_with(size_t alignment) { return reach_of_references(alignment) / 64 * 61; }
inline size_t largest_heap() { return largest_heap_with(object_alignment()); }

// The least that allows the heap which the flags ask for, or else the largest that there is.
size_t alignment_for_heap();

struct YoungSizes {
  size_t eden;
  size_t survivor;  // Of each.
};

// Divides a young generation by SurvivorRatio.
YoungSizes divide_young(size_t size);
// The most that each space of such a young generation may be given.
YoungSizes largest_parts_of_young(size_t size);

struct HeapLimits {
  // From the flags, with `default_max` in place of -Xmx if that is not given.
  static HeapLimits from_flags(size_t default_max);
  static size_t default_max_heap();
  void write_to_flags() const;

  size_t max;
  size_t initial;
  size_t young_floor;  // What a goal for pauses may shrink it to.
  size_t young_least;  // Otherwise. Also its first size, where there is no such goal.
  size_t young_ample;  // It outgrows this only in proportion to the old generation.
  size_t young_max;
  size_t old_first;
};

struct SizeGoals {
  // For the collector that the flags choose.
  static SizeGoals from_flags();

  double costly_share;  // Of the time, for pauses.
  bool is_concurrent;
  bool puts_throughput_first;  // The young generation may outgrow its proportion.
  bool is_adaptive;
};

class SizePolicy {
 public:
  explicit SizePolicy(const HeapLimits& limits);

  const HeapLimits& limits() const { return limits_; }
  // The heap's limit, or less if the process is short of memory.
  size_t ceiling() const { return ceiling_; }
  void set_ceiling(size_t ceiling);
  bool is_held_below_limit() const { return ceiling_ < limits_.max; }
  const PauseGoal& pause_goal() const { return pause_goal_; }
  size_t young_size() const { return young_size_; }
  YoungSizes young_sizes() const;
  size_t old_limit() const { return ceiling_ - std::min(ceiling_, young_size_); }
  size_t old_capacity() const { return std::min(old_wanted_, old_limit()); }
  // How much of the old generation is likely to be in use again soon, and not worth giving back.
  size_t old_kept() const { return std::min(std::max(old_wanted_, peak_in_cycle_), old_limit()); }
  // The use of the old generation at which a concurrent cycle should start.
  size_t marking_threshold() const;

  // Each takes when the collection began and ended, in nanoseconds.
  void after_young_collection(int64_t start, int64_t end, size_t old_used, const YoungWork& work = {});
  // `needed` is what lives and what is about to be allocated, at most the heap's limit. The young generation is empty.
  void after_full_collection(int64_t start, int64_t end, size_t needed, bool was_forced_by_allocation);
  // The last two are the old generation's use when it began, and before it freed anything.
  void after_concurrent_cycle(int64_t start, int64_t end, size_t live, size_t first_used, size_t last_used);
  void become_idle();

 private:
  enum class SurvivorRoom : uint8_t { Scant, Usual, Ample };

  void grow_young(double share);
  void choose_survivor_room(const YoungWork& work);
  void follow_live_data(size_t live, uint64_t least_free, uint64_t most_free);
  size_t room_for_young(size_t old_used) const;

  HeapLimits limits_;
  SizeGoals goals_;
  PauseGoal pause_goal_;
  size_t ceiling_;
  size_t young_wanted_;
  size_t young_size_;                // Less than is wanted when the heap is nearly full.
  size_t young_in_time_ = SIZE_MAX;  // The most that is expected to meet the goal for pauses.
  size_t old_wanted_;
  uint64_t free_percentage_;  // Of the old generation, after a concurrent cycle.
  size_t live_ = 0;
  size_t peak_in_cycle_ = 0;
  SurvivorRoom survivor_room_ = SurvivorRoom::Usual;
  std::optional<size_t> growth_in_cycle_;
  double all_pauses_ = 0;     // Of young collections, in nanoseconds.
  double recent_pauses_ = 0;  // Decaying sums over young collections, in nanoseconds.
  double recent_time_ = 0;
  uint64_t negligible_collections_ = 0;  // In a row.
  int64_t last_end_;
  int64_t last_full_end_;
};

}  // namespace ijen::heap
