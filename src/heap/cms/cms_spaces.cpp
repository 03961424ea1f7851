#include "heap/cms/cms_spaces.h"

#include <algorithm>
#include <bit>

#include "base/flags.h"
#include "base/virtual_memory.h"

namespace ijen::heap {

Claim CmsSpaces::claim_old(size_t least, size_t wanted, size_t limit) {
  const Locked locked(mutex_);
  if (used_ + least > limit) return {};
  Extent gap = gaps_.take(least, wanted);
  while (gap.is_empty() && sweep_next_part()) gap = gaps_.take(least, wanted);
  const Claim claimed = !gap.is_empty() ? Claim{gap.begin, gap.size(), gap.size()}
                                        : generations_.old.claim(least, wanted, std::max(limit, old_limit()));
  used_ += claimed.size;
  discarded_ -= std::min<size_t>(discarded_, gap.size());
  return claimed;
}

bool CmsSpaces::give_back(Destination destination, Extent unused) {
  if (destination == Destination::Survivors) return GenerationalSpaces::give_back(destination, unused);
  const Locked locked(mutex_);
  if (!gaps_.add(unused)) return false;
  used_ -= unused.size();
  return true;
}

size_t CmsSpaces::marking_threshold() const {
  const size_t by_flag = old_limit() / 100 * flags.CMSInitiatingOccupancyFraction;
  return flags.UseCMSInitiatingOccupancyOnly ? by_flag : std::min(by_flag, sizes_.marking_threshold());
}

// Large objects can come faster than any cycle, and must not blow the heap up to its limit.
size_t CmsSpaces::old_allowance() const {
  if (used_at_start_of_cycle)
    return std::min(old_limit(), 2 * std::max(sizes_.old_capacity(), *used_at_start_of_cycle));
  return std::min(old_limit(), std::max(marking_threshold(), used_at_pause_ + MiB));
}

void CmsSpaces::apply_sizes() {
  GenerationalSpaces::apply_sizes();
  used_at_pause_ = used_;
}

size_t CmsSpaces::begin_sweep(Gang& gang, size_t live) {
  const Extent old = generations_.old.extent();
  const MarkBitmap& marks = memory_->marks;
  // The classes of dead objects may be gone, so no scan of a card may meet them.
  gang.for_each(worker_count(), old.part_count(),
                [&](size_t part, int /*worker*/) { memory_->objects.keep_marked(marks, old.part(part)); });
  // The sweep finds the old gaps again, joined to the new.
  gaps_.clear();

  // Free memory at the end goes back to the top, where it can be given to the system.
  unswept_ = old;
  while (!unswept_.is_empty() && !marks.is_marked(object_at(unswept_.end - object_alignment()))) {
    const size_t block = block_of(unswept_.end - 1);
    unswept_.end = start_of_block(block) + std::bit_width(marks[block]) * object_alignment();
  }
  generations_.old.set_top(unswept_.end);
  discarded_ = std::min<size_t>(discarded_, unswept_.size() - live);
  return used_.exchange(live);
}

bool CmsSpaces::sweep_part() {
  const Locked locked(mutex_);
  return sweep_next_part();
}

bool CmsSpaces::sweep_next_part() {
  if (unswept_.is_empty()) return false;
  const MarkBitmap& marks = memory_->marks;
  uint8_t* const end = unswept_.part(0).end;
  while (unswept_.begin < end) {
    uint8_t* const begin = marks.next_unmarked(unswept_.begin, end);
    unswept_.begin = marks.next_marked(begin, unswept_.end);
    if (flags.CollectEvery != 0) poison(begin, unswept_.begin);
    gaps_.add({begin, unswept_.begin});
  }
  return true;
}

void CmsSpaces::compact(Gang& gang, int workers, const Roots& roots) {
  GenerationalSpaces::compact(gang, workers, roots);
  gaps_.clear();
  used_ = generations_.old.used();
  discarded_ = 0;
}

void CmsSpaces::trim(bool all) {
  GenerationalSpaces::trim(all);
  if (!all) return;
  discarded_ = 0;
  gaps_.for_each([this](Extent gap) {
    if (gap.size() < 4 * page_size()) return;
    discard_pages(gap.begin, gap.size());
    discarded_ += gap.size() - 2 * page_size();
  });
}

}  // namespace ijen::heap
