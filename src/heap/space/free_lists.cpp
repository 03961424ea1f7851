#include "heap/space/free_lists.h"

#include <algorithm>
#include <cassert>

#include "heap/space/objects.h"

namespace ijen::heap {
namespace {

// Two classes for each power of two.
int size_class_of(size_t size) {
  const int power = static_cast<int>(std::bit_width(size)) - 1;
  return 2 * (power - std::countr_zero(FreeLists::kSmallest)) + static_cast<int>(size >> (power - 1) & 1);
}

}  // namespace

Extent FreeLists::Gap::extent() const { return {address_of(start), address_of(start) + words * object_alignment()}; }

bool FreeLists::add(Extent gap) {
  if (gap.size() < kSmallest) return false;
  const int size_class = size_class_of(gap.size());
  lists_[size_class].push_back({object_at(gap.begin), static_cast<uint32_t>(gap.size() >> ref_shift())});
  occupied_ |= uint64_t{1} << size_class;
  return true;
}

Extent FreeLists::take(size_t least, size_t wanted) {
  // Some of the request's own class may fit, and all of any larger one do.
  const int own_class = size_class_of(std::max(least, kSmallest));
  assert(own_class < kClasses);
  Extent gap = take_from(own_class, least);
  if (gap.is_empty()) {
    const uint64_t larger_classes = occupied_ >> own_class >> 1;
    if (larger_classes == 0) return {};
    gap = take_from(own_class + 1 + std::countr_zero(larger_classes), least);
  }
  if (gap.size() <= wanted) return gap;
  add({gap.begin + wanted, gap.end});
  return {gap.begin, gap.begin + wanted};
}

Extent FreeLists::take_from(int size_class, size_t least) {
  constexpr size_t kMostTried = 8;
  std::deque<Gap>& list = lists_[size_class];
  const auto last_tried = list.begin() + static_cast<ptrdiff_t>(std::min(list.size(), kMostTried));
  const auto found = std::find_if(list.begin(), last_tried, [&](Gap gap) { return gap.extent().size() >= least; });
  if (found == last_tried) return {};

  const Extent gap = found->extent();
  *found = list.front();
  list.pop_front();
  if (list.empty()) occupied_ &= ~(uint64_t{1} << size_class);
  return gap;
}

void FreeLists::for_each(FunctionRef<void(Extent)> visit) const {
  for (const std::deque<Gap>& list : lists_) {
    for (const Gap gap : list) visit(gap.extent());
  }
}

void FreeLists::clear() {
  for (std::deque<Gap>& list : lists_) list.clear();
  occupied_ = 0;
}

}  // namespace ijen::heap
