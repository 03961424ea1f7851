// The free parts of a range of numbers, such as addresses. A part is split to serve a request, and parts that come to
// touch are joined.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>

namespace ijen {

class FreeRuns {
 public:
  void add(size_t first, size_t count);
  // From the start of the shortest run that is long enough.
  std::optional<size_t> take(size_t count);

  size_t total() const { return total_; }
  size_t longest() const { return by_size_.empty() ? 0 : by_size_.rbegin()->first; }
  // The length of each run, by its first number.
  const std::map<size_t, size_t>& by_start() const { return by_start_; }

 private:
  // Gives its length.
  size_t erase(std::map<size_t, size_t>::iterator run);

  std::map<size_t, size_t> by_start_;
  std::set<std::pair<size_t, size_t>> by_size_;
  size_t total_ = 0;
};

}  // namespace ijen
