#include "heap/policy/sizing.h"

#include <algorithm>

#include "base/flags.h"
#include "base/os.h"
#include "base/virtual_memory.h"
#include "heap/policy/algorithm.h"

namespace ijen::heap {
namespace {

constexpr size_t kHeapAlignment = 2 * MiB;

constexpr size_t kSmallDefaultHeap = 126 * MiB;
constexpr size_t kLeastInitialHeap = 8 * MiB;
constexpr size_t kFirstYoung = 5 * MiB;         // An eden of 4 MiB, which stays in the processor's cache.
constexpr size_t kFirstYoungInTime = 16 * MiB;  // All of it can be copied in a short pause.
constexpr size_t kLeastYoung = 192 * KiB;
constexpr size_t kOldFloor = 48 * MiB;  // Most short runs end before they have promoted so much.
// A starting program's objects mostly live on, whatever the eden's size. So the first pauses are no reason to grow.
constexpr double kPauseNanosBeforeGrowing = 20e6;

// Shares of the time.
constexpr double kNegligiblePart = 0.2;  // Of the share that counts as costly.
constexpr double kCostlyMarking = 0.7, kCheapMarking = 0.4;
constexpr uint64_t kFreePercentageStep = 5;
constexpr uint64_t kNegligibleBeforeShrinking = 5;  // Or a program with phases would fault the same pages in each.
constexpr double kDecay = 0.6;
// With pauses that take this share, memory is the lesser cost, and the young generation may outgrow its proportion.
constexpr double kVeryCostly = 0.3;
constexpr size_t kMostOverProportion = 3;
constexpr uint64_t kAmpleSurvivorRatio = 3, kScantSurvivorRatio = 30;

size_t percent_of_memory(double percentage, size_t most = largest_heap()) {
  const double bytes = static_cast<double>(physical_memory()) * percentage / 100;
  return static_cast<size_t>(std::min(bytes, static_cast<double>(most)));
}

size_t young_part_of(size_t heap) { return heap / (flags.NewRatio + 1); }

// The capacity of which `used` leaves the percentage free.
size_t capacity_leaving(uint64_t free_percentage, size_t used) {
  return free_percentage >= 100 ? largest_heap() : used * 100 / (100 - free_percentage);
}

YoungSizes divide_young_by(uint64_t ratio, size_t size) {
  const size_t survivor = align_down(size / (std::min<uint64_t>(ratio, size) + 2), page_size());
  return {align_down(size - 2 * survivor, page_size()), survivor};
}

bool may_resize_survivors() {
  return algorithm() != Algorithm::Serial && flags.UseAdaptiveSizePolicy && !flags.is_set(Flag::SurvivorRatio);
}

size_t first_young_size(const HeapLimits& limits, const SizeGoals& goals) {
  if (!goals.is_adaptive) return std::min(limits.young_ample, limits.young_max);
  if (!goals.is_concurrent) return limits.young_least;
  return std::clamp(kFirstYoungInTime, limits.young_floor, limits.young_least);
}

}  // namespace

size_t alignment_for_heap() {
  size_t wanted = std::max({flags.MaxHeapSize, flags.InitialHeapSize, flags.MinHeapSize});
  // Objects take more room with wide references, so as in HotSpot a large machine alone is no reason for them.
  if (flags.MaxHeapSize == 0 && (flags.is_set(Flag::MaxRAMPercentage) || flags.is_set(Flag::MaxRAM)))
    wanted = std::max(wanted, percent_of_memory(flags.MaxRAMPercentage, largest_heap_with(kMostObjectAlignment)));
  // A young generation that is no set of regions needs addresses beside the heap's.
  if (wanted > largest_heap_with(kLeastObjectAlignment) && !uses_regions())
    wanted = std::min(wanted, SIZE_MAX / 4) + std::min(std::max(flags.NewSize, flags.MaxNewSize), SIZE_MAX / 4) / 3 * 4;
  size_t alignment = kLeastObjectAlignment;
  while (alignment < kMostObjectAlignment && largest_heap_with(alignment) < wanted) alignment *= 2;
  return alignment;
}

YoungSizes divide_young(size_t size) { return divide_young_by(flags.SurvivorRatio, size); }

YoungSizes largest_parts_of_young(size_t size) {
  const YoungSizes usual = divide_young(size);
  const size_t ample = may_resize_survivors() ? divide_young_by(kAmpleSurvivorRatio, size).survivor : 0;
  return {usual.eden, std::max(usual.survivor, ample)};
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
  limits.max =
      aligned(flags.MaxHeapSize != 0 ? flags.MaxHeapSize : std::max(default_max, given_initial), largest_heap());
  limits.initial = aligned(given_initial != 0 ? given_initial : default_initial, limits.max);

  const size_t young_max =
      std::max(flags.MaxNewSize != 0 ? flags.MaxNewSize : young_part_of(limits.max), flags.NewSize);
  const size_t addresses =
      may_resize_survivors() ? (address_space() - limits.max) / 4 * 3 : address_space() - limits.max;
  limits.young_max =
      std::clamp(young_max, kLeastYoung, std::min(limits.max / 8 * 7, uses_regions() ? SIZE_MAX : addresses));
  size_t young_first = young_part_of(limits.initial);
  if (!starts_as_told) young_first = std::min(young_first, kFirstYoung);
  limits.young_least = std::clamp(flags.NewSize != 0 ? flags.NewSize : young_first, kLeastYoung, limits.young_max);
  limits.young_floor = flags.NewSize != 0 ? limits.young_least : std::min(limits.young_least, kFirstYoung);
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

SizeGoals SizeGoals::from_flags() {
  const bool is_parallel = algorithm() == Algorithm::Parallel;
  return {1 / (1 + static_cast<double>(flags.GCTimeRatio)), has_concurrent_cycles(), is_parallel,
          !is_parallel || flags.UseAdaptiveSizePolicy};
}

SizePolicy::SizePolicy(const HeapLimits& limits)
    : limits_(limits),
      goals_(SizeGoals::from_flags()),
      ceiling_(limits.max),
      young_wanted_(first_young_size(limits, goals_)),
      young_size_(young_wanted_),
      old_wanted_(limits.old_first),
      free_percentage_(flags.MinHeapFreeRatio),
      last_end_(uptime_nanos()),
      last_full_end_(last_end_) {}

void SizePolicy::set_ceiling(size_t ceiling) {
  ceiling_ = std::min(limits_.max, align_down(std::max(ceiling, kLeastInitialHeap), page_size()));
}

YoungSizes SizePolicy::young_sizes() const {
  if (survivor_room_ == SurvivorRoom::Ample) return divide_young_by(kAmpleSurvivorRatio, young_size_);
  const YoungSizes usual = divide_young(young_size_);
  if (survivor_room_ == SurvivorRoom::Usual) return usual;
  return {usual.eden, divide_young_by(kScantSurvivorRatio, young_size_).survivor};
}

size_t SizePolicy::marking_threshold() const {
  const size_t limit = old_limit();
  const size_t growth = growth_in_cycle_.value_or(0);
  // Early enough to end at the capacity, but not so early that one cycle follows another.
  const size_t for_footprint = old_wanted_ - std::min(growth, (old_wanted_ - live_) / 2);
  const size_t reserve = growth_in_cycle_ ? growth / 2 * 3 + limit / 100 * flags.G1ReservePercent : limit / 2;
  const size_t for_safety = std::max(limit - std::min(limit, reserve), live_ + (limit - std::min(limit, live_)) / 8);
  return std::min(for_footprint, for_safety);
}

// Half of what is free, unless the user gave the young generation a larger share of the heap.
size_t SizePolicy::room_for_young(size_t old_used) const {
  const size_t free = ceiling_ - std::min(old_used, ceiling_);
  const double share = std::max(0.5, static_cast<double>(limits_.young_max) / static_cast<double>(limits_.max));
  return align_down(static_cast<size_t>(static_cast<double>(free) * share), page_size());
}

// `share` is what pauses take of the time.
void SizePolicy::grow_young(double share) {
  if (!goals_.is_adaptive) return;
  const size_t in_proportion = std::max(limits_.young_ample, old_wanted_ / std::max<uint64_t>(flags.NewRatio, 1));
  // It helps only objects that die at a middling age.
  const bool is_worth_more =
      goals_.puts_throughput_first || (share > kVeryCostly && survivor_room_ == SurvivorRoom::Ample);
  const size_t bound = std::min(
      limits_.young_max, is_worth_more ? kMostOverProportion * in_proportion : std::max(in_proportion, young_wanted_));
  young_wanted_ = std::min({2 * young_wanted_, bound, young_in_time_});
  recent_pauses_ = recent_time_ = 0;  // They say nothing of the new size.
}

// Where many objects survive one collection and few survive two, room for them saves the old generation's work. Where
// nearly all survive two, it only has them copied twice.
void SizePolicy::choose_survivor_room(const YoungWork& work) {
  const bool is_crowded = work.survived > divide_young(young_size_).survivor / 2;
  const size_t few = work.former_survivors / 4 * (survivor_room_ == SurvivorRoom::Ample ? 3 : 2);
  survivor_room_ = SurvivorRoom::Usual;
  if (!may_resize_survivors() || !is_crowded) return;
  if (work.survived_again < few) survivor_room_ = SurvivorRoom::Ample;
  if (work.survived_again > work.former_survivors / 10 * 9) survivor_room_ = SurvivorRoom::Scant;
}

void SizePolicy::after_young_collection(int64_t start, int64_t end, size_t old_used, const YoungWork& work) {
  choose_survivor_room(work);
  const auto pause = static_cast<double>(end - start);
  recent_pauses_ = recent_pauses_ * kDecay + pause;
  const auto period = static_cast<double>(end - last_end_);
  recent_time_ = recent_time_ * kDecay + period;
  all_pauses_ += pause;
  last_end_ = end;

  if (goals_.is_adaptive) {
    pause_goal_.learn(pause, period, young_size_, work);
    const double in_time = std::min(pause_goal_.largest_young(young_size_), static_cast<double>(limits_.young_max));
    young_in_time_ = std::max({static_cast<size_t>(in_time), young_wanted_ / 2, limits_.young_floor});
    young_wanted_ = std::min(young_wanted_, young_in_time_);
    const bool is_negligible = recent_pauses_ < kNegligiblePart * goals_.costly_share * recent_time_;
    negligible_collections_ = is_negligible ? negligible_collections_ + 1 : 0;
    if (recent_pauses_ > goals_.costly_share * recent_time_ && all_pauses_ > kPauseNanosBeforeGrowing) {
      grow_young(recent_pauses_ / recent_time_);
    } else if (young_wanted_ < limits_.young_least) {
      young_wanted_ = std::min({2 * young_wanted_, limits_.young_least, young_in_time_});
    } else if (negligible_collections_ > kNegligibleBeforeShrinking) {
      young_wanted_ = std::max(young_wanted_ / 8 * 7, limits_.young_least);
    }
  }

  // Without concurrent cycles, a full collection comes when the old generation meets it, and only then it gives way.
  const size_t room = room_for_young(old_used);
  young_size_ = std::min(young_wanted_, goals_.is_concurrent ? room : std::max(room, young_size_));
}

void SizePolicy::follow_live_data(size_t live, uint64_t least_free, uint64_t most_free) {
  old_wanted_ = std::min(old_wanted_, capacity_leaving(most_free, live));
  old_wanted_ = std::max({old_wanted_, capacity_leaving(least_free, live), live + MiB});
  old_wanted_ = align_up(std::max({old_wanted_, kOldFloor, limits_.old_first}), page_size());
  live_ = live;
  if (!goals_.is_adaptive) {
    young_wanted_ = std::clamp(old_wanted_ / std::max<uint64_t>(flags.NewRatio, 1), young_wanted_, limits_.young_max);
  }
}

void SizePolicy::after_full_collection(int64_t start, int64_t end, size_t needed, bool was_forced_by_allocation) {
  const bool is_costly =
      was_forced_by_allocation &&
      static_cast<double>(end - start) > goals_.costly_share * static_cast<double>(end - last_full_end_);
  last_end_ = last_full_end_ = end;
  peak_in_cycle_ = 0;
  follow_live_data(needed, is_costly ? (flags.MinHeapFreeRatio + flags.MaxHeapFreeRatio) / 2 : flags.MinHeapFreeRatio,
                   flags.MaxHeapFreeRatio);
  // In a larger eden more objects die young, and fewer count as large.
  if (is_costly) grow_young(0);
  young_size_ = std::min(young_wanted_, room_for_young(needed));
}

void SizePolicy::after_concurrent_cycle(int64_t start, int64_t end, size_t live, size_t first_used, size_t last_used) {
  // While the live data grows, one cycle follows another whatever the room.
  const bool is_steady = live < live_ + live_ / 8;
  const double share = static_cast<double>(end - start) / static_cast<double>(end - last_full_end_ + 1);
  if (is_steady && share > kCostlyMarking) free_percentage_ += kFreePercentageStep;
  // In a larger eden more objects die young, and fewer count as large.
  if (share > kCostlyMarking && last_used > 2 * live) {
    grow_young(0);
    young_size_ = std::max(young_size_, std::min(young_wanted_, room_for_young(last_used)));
  }
  if (share < kCheapMarking) free_percentage_ -= std::min(free_percentage_, kFreePercentageStep);
  free_percentage_ = std::clamp(free_percentage_, flags.MinHeapFreeRatio, flags.MaxHeapFreeRatio);
  follow_live_data(live, free_percentage_, free_percentage_);
  last_full_end_ = end;
  growth_in_cycle_ = std::max(last_used - std::min(last_used, first_used), growth_in_cycle_.value_or(0) / 2);
  peak_in_cycle_ = last_used;
}

void SizePolicy::become_idle() {
  peak_in_cycle_ = 0;
  if (goals_.is_adaptive) young_wanted_ = std::min(young_wanted_, limits_.young_least);
  young_size_ = std::min(young_size_, young_wanted_);
  follow_live_data(live_, flags.MinHeapFreeRatio, flags.MinHeapFreeRatio);
}

}  // namespace ijen::heap
