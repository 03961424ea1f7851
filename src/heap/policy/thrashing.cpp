#include "heap/policy/thrashing.h"

#include <algorithm>

namespace ijen::heap {
namespace {

constexpr int kFewestLastResorts = 5;
constexpr int64_t kPatienceNanos = 2'000'000'000;
// Collecting takes at least so many times as long as running.
constexpr int64_t kThrashingRatio = 9;

}  // namespace

void ThrashWatch::note_collection(int64_t start, int64_t end, bool has_left_area_crowded) {
  if (last_end_ != 0) nanos_running_ += std::max<int64_t>(start - last_end_, 0);
  nanos_collecting_ += end - start;
  last_end_ = end;
  const bool gets_work_done = nanos_collecting_ < kThrashingRatio * nanos_running_;
  if (gets_work_done || !has_left_area_crowded) *this = {};
}

bool ThrashWatch::should_give_up() {
  if (++last_resorts_ < kFewestLastResorts || nanos_collecting_ < kPatienceNanos) return false;
  last_resorts_ = 0;
  return true;
}

}  // namespace ijen::heap
