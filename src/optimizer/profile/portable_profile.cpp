#include "optimizer/profile/portable_profile.h"

#include <algorithm>

namespace ijen {
namespace {

using SeenClasses = PortableProfile::Classes;

void add_classes(SeenClasses& to, const SeenClasses& from) {
  to.saw_null |= from.saw_null;
  to.others_count += from.others_count;
  for (int i = 0; i < 2 && from.marks[i]; ++i) {
    ClassMark* place = std::find(to.marks, to.marks + 2, from.marks[i]);
    if (place == to.marks + 2) place = std::find(to.marks, to.marks + 2, ClassMark{});
    if (place == to.marks + 2) place = to.marks + (to.counts[0] < to.counts[1] ? 0 : 1);
    uint32_t& count = to.counts[place - to.marks];
    if (*place == from.marks[i]) {
      count += from.counts[i];
      continue;
    }
    to.others_count += std::min(count, from.counts[i]);
    if (*place && count >= from.counts[i]) continue;
    *place = from.marks[i];
    count = from.counts[i];
  }
}

bool is_before(const SeenClasses& row, Bci bci) { return row.bci < bci; }

}  // namespace

void PortableProfile::add(const PortableProfile& other) {
  // Counts that wrapped around would say that hot code has never run.
  constexpr uint32_t kLargestCount = UINT32_MAX / 4;
  auto is_large = [](const Counter& counter) { return counter.count > kLargestCount; };
  if (counters.empty()) {
    counters = other.counters;
  } else if (counters.size() == other.counters.size() && std::none_of(counters.begin(), counters.end(), is_large) &&
             std::none_of(other.counters.begin(), other.counters.end(), is_large)) {
    for (size_t i = 0; i < counters.size(); ++i) counters[i].count += other.counters[i].count;
  } else {
    return;
  }
  calls += other.calls;
  for (const Classes& row : other.classes) {
    const auto place = std::lower_bound(classes.begin(), classes.end(), row.bci, is_before);
    place != classes.end() && place->bci == row.bci ? add_classes(*place, row) : void(classes.insert(place, row));
  }
}

const PortableProfile::Classes* PortableProfile::classes_at(Bci bci) const {
  const auto found = std::lower_bound(classes.begin(), classes.end(), bci, is_before);
  return found != classes.end() && found->bci == bci ? &*found : nullptr;
}

}  // namespace ijen
