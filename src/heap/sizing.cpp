#include "heap/sizing.h"

#include <algorithm>

#include "base/flags.h"
#include "base/os.h"

namespace ijen::heap {
namespace {

constexpr size_t kHeapAlignment = 2 * MiB;

constexpr size_t kSmallDefaultHeap = 126 * MiB;
constexpr size_t kLeastInitialHeap = 8 * MiB;
constexpr size_t kFirstYoung = 5 * MiB;  // An eden of 4 MiB, which stays in the processor's cache.
constexpr size_t kLeastYoung = 192 * KiB;
constexpr size_t kOldFloor = 48 * MiB;  // Most short runs end before they have promoted so much.

// Shares of time spent collecting.
constexpr double kCostly = 0.05, kNegligible = 0.01;
constexpr double kDecay = 0.6;

size_t percent_of_memory(double percentage) {
  return static_cast<size_t>(std::min(static_cast<double>(physical_memory()) * percentage / 100, double{kLargestHeap}));
}

size_t young_part_of(size_t heap) { return heap / (flags.NewRatio + 1); }

// The capacity of which `used` leaves the percentage free.
size_t capacity_leaving(uint64_t free_percentage, size_t used) {
  return free_percentage >= 100 ? kLargestHeap : used * 100 / (100 - free_percentage);
}

}  // namespace

YoungSizes divide_young(size_t size) {
  const size_t survivor = align_down(size / (std::min<uint64_t>(flags.SurvivorRatio, size) + 2), kPageSize);
  return {align_down(size - 2 * survivor, kPageSize), survivor};
}

size_t HeapLimits::default_max_heap() {
  const size_t on_small_machine = percent_of_memory(flags.MinRAMPercentage);
  if (on_small_machine < kSmallDefaultHeap) return on_small_machine;
  return std::max(percent_of_memory(flags.MaxRAMPercentage), kSmallDefaultHeap);
}

HeapLimits HeapLimits::from_flags(size_t default_max) {
  const size_t given_initial = std::max(flags.InitialHeapSize, flags.MinHeapSize);
  const size_t default_initial = std::max(percent_of_memory(flags.InitialRAMPercentage), kLeastInitialHeap);
  const bool starts_as_told = given_initial != 0 || flags.is_set(Flag::InitialRAMPercentage);
  auto aligned = [](size_t size, size_t most) {
    return align_up(std::clamp(size, kHeapAlignment, most), kHeapAlignment);
  };

  HeapLimits limits{};
  limits.max = aligned(flags.MaxHeapSize != 0 ? flags.MaxHeapSize : std::max(default_max, given_initial), kLargestHeap);
  limits.initial = aligned(given_initial != 0 ? given_initial : default_initial, limits.max);

  const size_t young_max =
      std::max(flags.MaxNewSize != 0 ? flags.MaxNewSize : young_part_of(limits.max), flags.NewSize);
  limits.young_max = std::clamp(young_max, kLeastYoung, std::min(limits.max / 8 * 7, kAddressSpace - limits.max));
  size_t young_first = young_part_of(limits.initial);
  if (!starts_as_told) young_first = std::min(young_first, kFirstYoung);
  limits.young_least = std::clamp(flags.NewSize != 0 ? flags.NewSize : young_first, kLeastYoung, limits.young_max);
  limits.young_ample = std::max(limits.young_least, young_part_of(std::max(limits.initial, default_initial)));

  limits.initial = aligned(std::max(limits.initial, limits.young_least + kLeastYoung), limits.max);
  limits.old_first = starts_as_told ? limits.initial - limits.young_least : kOldFloor;
  return limits;
}

void HeapLimits::write_to_flags() const {
  flags.MaxHeapSize = max;
  flags.InitialHeapSize = initial;
  if (flags.MinHeapSize == 0) flags.MinHeapSize = std::min(initial, kLeastInitialHeap);
  flags.NewSize = young_least;
  flags.MaxNewSize = young_max;
}

SizePolicy::SizePolicy(const HeapLimits& limits)
    : limits_(limits),
      young_wanted_(limits.young_least),
      young_size_(limits.young_least),
      old_wanted_(limits.old_first),
      last_end_(uptime_nanos()),
      last_full_end_(last_end_) {}

size_t SizePolicy::old_capacity() const { return std::min(old_wanted_, limits_.max - young_size_); }

// Half of what is free, unless the user gave the young generation a larger share of the heap.
size_t SizePolicy::room_for_young(size_t old_used) const {
  const size_t free = limits_.max - std::min(old_used, limits_.max);
  const double share = std::max(0.5, static_cast<double>(limits_.young_max) / static_cast<double>(limits_.max));
  return align_down(static_cast<size_t>(static_cast<double>(free) * share), kPageSize);
}

void SizePolicy::grow_young() {
  const size_t in_proportion = old_wanted_ / std::max<uint64_t>(flags.NewRatio, 1);
  const size_t bound = std::min(limits_.young_max, std::max(limits_.young_ample, in_proportion));
  young_wanted_ = std::min(2 * young_wanted_, bound);
  recent_pauses_ = recent_time_ = 0;  // They say nothing of the new size.
}

void SizePolicy::after_young_collection(int64_t start, int64_t end, size_t old_used, size_t survivors_used) {
  recent_pauses_ = recent_pauses_ * kDecay + static_cast<double>(end - start);
  recent_time_ = recent_time_ * kDecay + static_cast<double>(end - last_end_);
  last_end_ = end;
  if (recent_pauses_ > kCostly * recent_time_) {
    grow_young();
  } else if (recent_pauses_ < kNegligible * recent_time_) {
    young_wanted_ = std::max(young_wanted_ / 8 * 7, limits_.young_least);
  }

  if (young_wanted_ > young_size_) {
    young_size_ = std::clamp(room_for_young(old_used), young_size_, young_wanted_);
  } else if (survivors_used <= divide_young(young_wanted_).survivor) {
    young_size_ = young_wanted_;
  }
}

void SizePolicy::after_full_collection(int64_t start, int64_t end, size_t needed, bool was_forced_by_allocation) {
  const bool is_costly = was_forced_by_allocation &&
                         static_cast<double>(end - start) > kCostly * static_cast<double>(end - last_full_end_);
  last_end_ = last_full_end_ = end;

  const uint64_t least_free =
      is_costly ? (flags.MinHeapFreeRatio + flags.MaxHeapFreeRatio) / 2 : flags.MinHeapFreeRatio;
  old_wanted_ = std::min(old_wanted_, capacity_leaving(flags.MaxHeapFreeRatio, needed));
  old_wanted_ = std::max({old_wanted_, capacity_leaving(least_free, needed), needed + MiB});
  old_wanted_ = align_up(std::max({old_wanted_, kOldFloor, limits_.old_first}), kPageSize);

  // In a larger eden more objects die young, and fewer count as large.
  if (is_costly) grow_young();
  young_size_ = std::min(young_wanted_, room_for_young(needed));
}

}  // namespace ijen::heap
