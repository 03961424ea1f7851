#include "heap/collector/tlabs.h"

#include <algorithm>

#include "base/flags.h"

namespace ijen::heap {
namespace {

// A TLAB is zeroed as it is handed out, so even the largest is still in the first-level cache when it is used.
constexpr size_t kFirstTlab = 1 * KiB, kLargestTlab = 32 * KiB;

}  // namespace

bool refill_tlab(Tlab& tlab, Spaces& spaces, size_t size) {
  size_t wanted = std::max({align_up(tlab.next_size, object_alignment()), kFirstTlab, size});
  // Generated code puts in a TLAB whatever fits.
  if (flags.PretenureSizeThreshold != 0)
    wanted = std::min(wanted, align_down(flags.PretenureSizeThreshold, object_alignment()));
  const Claim claimed = spaces.claim_tlab(size, wanted);
  if (!claimed) return false;

  empty_tlab(tlab);
  tlab.start = tlab.top = claimed.zeroed();
  tlab.end = claimed.start + claimed.size;
  tlab.next_size = std::min(2 * wanted, kLargestTlab);
  return true;
}

void empty_tlab(Tlab& tlab) {
  assert(tlab.start <= tlab.top && tlab.top <= tlab.end);
  tlab.allocated_before += tlab.top - tlab.start;
  tlab.start = tlab.top = tlab.end = nullptr;
}

void take_tlab(Mutator& mutator) {
  assert(mutator.critical_depth == 0 && "no object moves while a thread is in a critical region");
  empty_tlab(mutator.tlab);
  mutator.tlab.next_size /= 2;  // So that many quiet threads do not use up eden between them.
}

}  // namespace ijen::heap
