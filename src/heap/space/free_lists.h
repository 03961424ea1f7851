// The gaps in CMS's old generation, by size. The lists lie outside the heap, so that free memory is never touched.
#pragma once

#include <deque>

#include "base/function_ref.h"
#include "heap/space/extent.h"
#include "object/ref.h"

namespace ijen::heap {

class FreeLists {
 public:
  // A smaller gap would cost more to hand out than it is worth. It waits for a neighbour to die.
  static constexpr size_t kSmallest = 128;

  // False if it is too small.
  bool add(Extent gap);
  // From one of the smallest gaps that have `least` bytes. Empty if there is none.
  Extent take(size_t least, size_t wanted);
  void for_each(FunctionRef<void(Extent)> visit) const;
  void clear();

 private:
  static constexpr int kClasses = 64;

  struct Gap {
    StoredRef start;
    uint32_t words;

    Extent extent() const;
  };

  // Empty if none of its first few has `least` bytes.
  Extent take_from(int size_class, size_t least);

  std::deque<Gap> lists_[kClasses];  // Oldest first, which after a sweep is lowest first.
  uint64_t occupied_ = 0;            // A bit for each list that has members.
};

}  // namespace ijen::heap
