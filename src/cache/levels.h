// An application's packs. Level 0 has the bulk, and each level above it is newer and several times smaller.
//
// What a run has learnt becomes a new top level, merged with those below that are not much larger. So a run writes in
// proportion to what it learnt. VMs take no locks: a race loses one side's gains, and never mixes two packs.
#pragma once

#include <atomic>

#include "cache/pack.h"
#include "cache/pack_writer.h"

namespace ijen::cache {

inline constexpr size_t kLevels = 4;

// Null where a level is missing or unfit.
using Levels = std::array<std::unique_ptr<Pack>, kLevels>;

std::string path_of_level(const Application& application, size_t level);

// The application that has last run the same main class or jar from other paths.
std::optional<Application> find_relative(const Application& application);

struct MergeBudget {
  static constexpr size_t kEverything = SIZE_MAX;  // All levels, whatever their sizes.

  size_t bytes;
  const std::atomic<int64_t>& deadline;  // A monotonic_nanos(). Another thread may bring it forward.
};

// Publishes the finished pack, and returns its level. `used` is what the run has read or added, in that order.
std::optional<size_t> add_level(const Application& application, PackWriter& fresh, std::span<const Row* const> used,
                                const MergeBudget& budget);

}  // namespace ijen::cache
