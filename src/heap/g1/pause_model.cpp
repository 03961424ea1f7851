#include "heap/g1/pause_model.h"

#include <algorithm>

#include "base/flags.h"

namespace ijen::heap {
namespace {

// Work is counted in bytes copied. A card costs about as much as its size in those.
size_t work_of(size_t bytes, size_t cards) { return bytes + cards * block_size(); }

}  // namespace

size_t PauseModel::choose_groups(const G1Spaces& spaces, size_t room_for_copies) const {
  const SizePolicy& sizes = spaces.sizes();
  const std::span<const Candidates::Group> waiting = spaces.candidates().waiting();
  // A heap that is filling up must be through all groups in G1MixedGCCountTarget pauses, however long they take.
  const bool is_pressed = spaces.old_used() > std::max(sizes.old_capacity(), sizes.old_limit() / 8 * 7);
  const size_t least = is_pressed ? (spaces.candidates().first_count() - 1) / flags.G1MixedGCCountTarget + 1 : 1;
  // The copies must fit. More than a young generation's worth would also raise the heap's peak.
  const size_t room = std::min(room_for_copies, std::max(sizes.young_size(), sizes.old_capacity() / 8));

  double nanos = 0;
  size_t copied = young_bytes_, freed = 0, count = 0;
  for (const Candidates::Group& group : waiting) {
    nanos += static_cast<double>(work_of(group.live, group.cards)) * nanos_per_work_;
    copied += group.live;
    // The old generation must shrink, so a pause is only calm once it frees more than it promotes.
    const bool has_freed_enough = freed > young_bytes_;
    const double allowed = has_freed_enough ? sizes.pause_goal().usual_part() : sizes.pause_goal().longest_part();
    if (count >= least && nanos > allowed) break;
    if (count != 0 && copied > room) break;
    freed += group.regions.size() * flags.G1HeapRegionSize - group.live;
    ++count;
  }
  return count;
}

size_t PauseModel::largest_group(const G1Spaces& spaces) const {
  constexpr double kWorkPerLiveByte = 2;  // With the cards that refer to it.
  const double bytes = spaces.sizes().pause_goal().longest_part() / (nanos_per_work_ * kWorkPerLiveByte);
  return static_cast<size_t>(std::min(bytes, static_cast<double>(spaces.usable_size())));
}

void PauseModel::learn(int64_t nanos, const EvacuationResult& result, size_t group_cards) {
  constexpr size_t kTellingWork = 1 * MiB;  // A pause with less is mostly fixed costs.
  const auto taken = static_cast<double>(nanos);
  const size_t work = work_of(result.young_bytes + result.old_bytes, result.cards);
  const size_t old_work = std::min(work, work_of(result.old_bytes, group_cards));
  if (work > kTellingWork) nanos_per_work_ = (nanos_per_work_ + taken / static_cast<double>(work)) / 2;
  young_nanos_ = taken * (1 - static_cast<double>(old_work) / static_cast<double>(work + 1));
  young_bytes_ = result.young_bytes;
}

}  // namespace ijen::heap
