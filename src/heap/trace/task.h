// An entry on a tracing worker's stack: something whose references have yet to be followed.
#pragma once

#include <algorithm>
#include <vector>

#include "object/ref.h"

namespace ijen::heap {

// It is one word, since the stacks are written and read once for each live object.
class Task {
 public:
  static constexpr size_t kLargestCount = (size_t{1} << 26) - 1;

  Task() = default;
  // One object for a marking, or one slot for an evacuation.
  static Task single(const void* address, bool is_held_by_old = false) { return {address, is_held_by_old, 0}; }
  // So many adjacent slots of a long array.
  static Task slice(const StoredRef* first, size_t count, bool is_held_by_old) {
    return {first, is_held_by_old, count};
  }

  template <class T>
  T* address() const {
    return reinterpret_cast<T*>(bits_ & kAddressMask);
  }
  bool is_slice() const { return count() != 0; }
  size_t count() const { return bits_ >> kCountShift; }
  // Whether the slots are in an old object. Only an evacuation cares.
  bool is_held_by_old() const { return (bits_ & kHeldByOld) != 0; }

 private:
  // An address in the heap is even, and needs no more bits than a reference and its largest shift.
  static constexpr int kCountShift = std::countr_zero(reach_of_references(kMostObjectAlignment));
  static_assert(kLargestCount == UINT64_MAX >> kCountShift);
  static constexpr uint64_t kHeldByOld = 1;
  static constexpr uint64_t kAddressMask = ((uint64_t{1} << kCountShift) - 1) & ~kHeldByOld;

  Task(const void* address, bool is_held_by_old, size_t count)
      : bits_(reinterpret_cast<uintptr_t>(address) | (is_held_by_old ? kHeldByOld : 0) | count << kCountShift) {}

  uint64_t bits_ = 0;
};

using TaskStack = std::vector<Task>;

inline constexpr size_t kLongestSlice = 256;

// Pushes the later parts of a long run of references, each half of what is left, and gives the length of the first.
// So the stack stays short, and a thief gets a large share.
inline size_t push_slices(TaskStack& stack, const StoredRef* first, size_t count, bool is_held_by_old) {
  while (count > kLongestSlice) {
    const size_t later = std::min(count / 2, Task::kLargestCount);
    count -= later;
    stack.push_back(Task::slice(first + count, later, is_held_by_old));
  }
  return count;
}

}  // namespace ijen::heap
