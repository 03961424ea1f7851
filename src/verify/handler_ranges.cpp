#include "verify/handler_ranges.h"

#include <algorithm>

namespace ijen {

void HandlerRanges::read(const ClassFile& file, const MethodInfo& method) {
  ranges_.clear();
  edges_.clear();
  for (int row = 0, count = file.handler_count(method); row < count; ++row) {
    const ExceptionHandler handler = file.handler(method, row);
    ranges_.push_back({handler.start, handler.end, row, kFirstBci});
    edges_.insert(edges_.end(), {handler.start, handler.end});
  }
  std::sort(ranges_.begin(), ranges_.end(),
            [](const Range& a, const Range& b) { return std::pair(a.start, a.row) < std::pair(b.start, b.row); });
  std::sort(edges_.begin(), edges_.end());
  note_last_ends(ranges_);
}

std::span<const int> HandlerRanges::covering(Bci bci) {
  found_.clear();
  search(ranges_, bci);
  std::sort(found_.begin(), found_.end());
  return found_;
}

std::pair<Bci, Bci> HandlerRanges::stretch_around(Bci bci) const {
  const auto next = std::upper_bound(edges_.begin(), edges_.end(), bci);
  return {next == edges_.begin() ? kFirstBci : next[-1], next == edges_.end() ? Bci{UINT16_MAX} : *next};
}

Bci HandlerRanges::note_last_ends(std::span<Range> tree) {
  if (tree.empty()) return kFirstBci;
  const size_t middle = tree.size() / 2;
  Range& root = tree[middle];
  root.last_end_in_subtree =
      std::max({root.end, note_last_ends(tree.first(middle)), note_last_ends(tree.subspan(middle + 1))});
  return root.last_end_in_subtree;
}

void HandlerRanges::search(std::span<const Range> tree, Bci bci) {
  const size_t middle = tree.size() / 2;
  if (tree.empty() || tree[middle].last_end_in_subtree <= bci) return;
  const Range& root = tree[middle];
  search(tree.first(middle), bci);
  if (root.start > bci) return;
  if (bci < root.end) found_.push_back(root.row);
  search(tree.subspan(middle + 1), bci);
}

}  // namespace ijen
