#include "heap/collector/tlabs.h"

#include <algorithm>

#include "base/flags.h"

namespace ijen::heap {
namespace {

constexpr size_t kFirstTlab = 1 * KiB;
constexpr size_t kMostWasted = 2 * KiB;  // At the end of a claim.
// A thread claims this part of what it has used lately, so a collection finds little of eden unused.
constexpr size_t kPartOfRecentClaims = 32, kLargestClaim = 512 * KiB;

bool fits_claim(const Tlab& tlab, size_t size) { return size <= static_cast<size_t>(tlab.end_of_claim - tlab.top); }

size_t size_of_next_tlab(const Tlab& tlab, size_t least) {
  const size_t size = std::max({align_up(tlab.next_size, object_alignment()), kFirstTlab, least});
  // Generated code puts in a TLAB whatever fits.
  if (flags.PretenureSizeThreshold == 0) return size;
  return std::max(least, std::min(size, align_down(flags.PretenureSizeThreshold, object_alignment())));
}

void start_claim(Tlab& tlab, const Claim& claimed) {
  empty_tlab(tlab);
  tlab.start = tlab.top = tlab.end = claimed.start;
  tlab.end_of_claim = claimed.start + claimed.size;
  tlab.end_of_dirt = claimed.start + claimed.dirty_size;
  tlab.claimed_lately += claimed.size;
}

void move_along_claim(Tlab& tlab, size_t size) {
  uint8_t* const end = std::min(tlab.top + size, tlab.end_of_claim);
  if (uint8_t* const zeroed = std::min(end, tlab.end_of_dirt); zeroed > tlab.end)
    std::memset(tlab.end, 0, zeroed - tlab.end);
  tlab.allocated_before += tlab.top - std::exchange(tlab.start, tlab.top);
  tlab.end = end;
}

}  // namespace

bool is_worth_a_tlab(const Tlab& tlab, size_t size) {
  return size <= kMostWasted || (size <= kLargestTlab && fits_claim(tlab, size));
}

std::optional<size_t> refill_tlab(Tlab& tlab, Spaces& spaces, size_t size) {
  const size_t wanted = size_of_next_tlab(tlab, size);
  Claim claimed;
  if (!fits_claim(tlab, size)) {
    const size_t share = std::min(align_down(tlab.claimed_lately / kPartOfRecentClaims, kLargestTlab), kLargestClaim);
    claimed = spaces.claim_tlab(size, std::max(wanted, share));
    if (!claimed) return std::nullopt;
    start_claim(tlab, claimed);
  }
  move_along_claim(tlab, wanted);
  tlab.next_size = std::min(2 * wanted, kLargestTlab);
  return claimed.size;
}

void empty_tlab(Tlab& tlab) {
  assert(tlab.start <= tlab.top && tlab.top <= tlab.end);
  tlab.allocated_before += tlab.top - tlab.start;
  tlab.start = tlab.top = tlab.end = tlab.end_of_claim = tlab.end_of_dirt = nullptr;
}

void take_tlab(Mutator& mutator) {
  assert(mutator.critical_depth == 0 && "no object moves while a thread is in a critical region");
  empty_tlab(mutator.tlab);
  // So that many quiet threads do not use up eden between them.
  mutator.tlab.next_size /= 2;
  mutator.tlab.claimed_lately /= 2;
}

}  // namespace ijen::heap
