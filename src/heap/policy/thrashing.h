// Telling when a program does little but collect.
//
// A collection that leaves some room is no reason for an OutOfMemoryError, however little room that is. But one that is
// needed again at once, time after time, would keep a leaking program busy for minutes before the room is truly gone.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijen::heap {

class ThrashWatch {
 public:
  static bool is_crowded(size_t used, size_t limit) { return used > limit - limit / kCrowdedPart; }

  // After each collection, with the times of its start and end in nanoseconds.
  void note_collection(int64_t start, int64_t end, bool has_left_area_crowded);
  // After each collection of last resort. True if the area should now count as full. Whoever handles that error may
  // use what is left, for some more collections.
  bool should_give_up();

 private:
  static constexpr size_t kCrowdedPart = 50;

  // Of the row of crowded collections that is going on.
  int last_resorts_ = 0;  // Since the last error.
  int64_t nanos_collecting_ = 0;
  int64_t nanos_running_ = 0;
  int64_t last_end_ = 0;
};

}  // namespace ijen::heap
