// For a loop over a container from its last item to its first. std::views::reverse would do, but clang-tidy 14 cannot
// read it.
#pragma once

#include <iterator>

namespace ijen {

template <class Iterator>
struct Backward {
  Iterator first;
  Iterator last;

  Iterator begin() const { return first; }
  Iterator end() const { return last; }
};

// The container must outlive the loop.
template <class Container>
auto backward(Container& items) {
  return Backward<decltype(std::rbegin(items))>{std::rbegin(items), std::rend(items)};
}

}  // namespace ijen
