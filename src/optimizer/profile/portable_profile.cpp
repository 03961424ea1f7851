#include "optimizer/profile/portable_profile.h"

#include <algorithm>

namespace ijen {
namespace {

using SeenClasses = PortableProfile::Classes;

// Which of the row's two places a class competes for: its own, an empty one, or that of the rarer class.
int place_for(const SeenClasses& row, ClassMark mark) {
  for (const ClassMark wanted : {mark, ClassMark{}}) {
    if (row.marks[0] == wanted) return 0;
    if (row.marks[1] == wanted) return 1;
  }
  return row.counts[0] < row.counts[1] ? 0 : 1;
}

void add_class(SeenClasses& row, ClassMark mark, uint32_t count) {
  const int place = place_for(row, mark);
  if (row.marks[place] == mark) {
    row.counts[place] += count;
    return;
  }
  // The commoner of the two gets the place, and the other counts among the rest.
  row.others_count += std::min(row.counts[place], count);
  if (!row.marks[place] || count > row.counts[place]) {
    row.marks[place] = mark;
    row.counts[place] = count;
  }
}

void add_classes(SeenClasses& to, const SeenClasses& from) {
  to.saw_null |= from.saw_null;
  to.others_count += from.others_count;
  for (int i = 0; i < 2 && from.marks[i]; ++i) add_class(to, from.marks[i], from.counts[i]);
}

// Counts that wrapped around would say that hot code has never run.
bool has_room_to_add(std::span<const PortableProfile::Counter> counters) {
  constexpr uint32_t kLargestCount = UINT32_MAX / 4;
  return std::ranges::all_of(counters, [](const auto& counter) { return counter.count <= kLargestCount; });
}

bool is_before(const SeenClasses& row, Bci bci) { return row.bci < bci; }

}  // namespace

void PortableProfile::add(const PortableProfile& other) {
  if (counters.empty()) {
    counters = other.counters;
  } else {
    if (counters.size() != other.counters.size() || !has_room_to_add(counters) || !has_room_to_add(other.counters))
      return;
    for (size_t i = 0; i < counters.size(); ++i) counters[i].count += other.counters[i].count;
  }
  calls += other.calls;
  for (const Classes& row : other.classes) {
    const auto place = std::lower_bound(classes.begin(), classes.end(), row.bci, is_before);
    if (place != classes.end() && place->bci == row.bci) {
      add_classes(*place, row);
    } else {
      classes.insert(place, row);
    }
  }
}

const PortableProfile::Classes* PortableProfile::classes_at(Bci bci) const {
  const auto found = std::lower_bound(classes.begin(), classes.end(), bci, is_before);
  return found != classes.end() && found->bci == bci ? &*found : nullptr;
}

}  // namespace ijen
