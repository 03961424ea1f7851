#include "heap/space/bump_space.h"

#include <sys/mman.h>

#include "base/bits.h"
#include "base/flags.h"
#include "base/virtual_memory.h"

namespace ijen::heap {

BumpSpace::BumpSpace(Reservation& memory, uint8_t* begin, size_t reserved, size_t small_paged)
    : memory_(memory), begin_(begin), reserved_end_(begin + reserved), dirty_end_(begin), top_(begin) {
  if (reserved > small_paged) madvise(begin + small_paged, reserved - small_paged, MADV_HUGEPAGE);
}

bool BumpSpace::commit(size_t size) {
  // In whole huge pages, as trim() gives them back.
  const size_t wanted = std::min<size_t>(align_up(size, huge_page_size()), reserved_end_ - begin_);
  size_t known = committed_;
  if (wanted <= known) return true;
  if (!memory_.commit({begin_ + known, begin_ + wanted})) return false;
  while (known < wanted && !committed_.compare_exchange_weak(known, wanted)) continue;
  return true;
}

void BumpSpace::set_capacity(size_t capacity) {
  capacity_ = capacity;
  if (flags.AlwaysPreTouch) commit(capacity);
}

void BumpSpace::trim(size_t kept) {
  if (flags.AlwaysPreTouch) kept = std::max(kept, capacity_);
  uint8_t* from = begin_ + align_up(std::max(kept, used()), page_size());
  if (from >= dirty_end_) return;
  // To the end of a huge page, all of which is resident if any is.
  discard_memory(from, begin_ + align_up<size_t>(dirty_end_ - begin_, huge_page_size()) - from);
  dirty_end_ = from;
}

}  // namespace ijen::heap
