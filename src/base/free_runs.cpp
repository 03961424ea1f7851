#include "base/free_runs.h"

#include <cassert>

namespace ijen {

void FreeRuns::add(size_t first, size_t count) {
  if (count == 0) return;
  if (const auto next = by_start_.lower_bound(first); next != by_start_.end()) {
    assert(first + count <= next->first && "what is freed was in use");
    if (first + count == next->first) count += erase(next);
  }
  if (auto previous = by_start_.lower_bound(first); previous != by_start_.begin()) {
    --previous;
    assert(previous->first + previous->second <= first && "what is freed was in use");
    if (previous->first + previous->second == first) {
      first = previous->first;
      count += erase(previous);
    }
  }
  by_start_.emplace(first, count);
  by_size_.emplace(count, first);
  total_ += count;
}

std::optional<size_t> FreeRuns::take(size_t count) {
  const auto fit = by_size_.lower_bound({count, 0});
  if (fit == by_size_.end()) return std::nullopt;
  const size_t first = fit->second;
  const size_t found = erase(by_start_.find(first));
  add(first + count, found - count);
  return first;
}

size_t FreeRuns::erase(std::map<size_t, size_t>::iterator run) {
  const size_t count = run->second;
  by_size_.erase({count, run->first});
  by_start_.erase(run);
  total_ -= count;
  return count;
}

}  // namespace ijen
