// Slows allocation down while the collector is behind, so that the program does not run into a stall.
//
// It keeps a clock that each allocation moves on by its *cost*, and a thread sleeps while that is ahead of the real
// one. The cost of a byte is the time that the collector's work is expected to take, divided by the room that is left.
// So the room lasts: whenever it has halved, so has the highest rate of allocation. With ample room, nobody sleeps.
#pragma once

#include <atomic>

#include "thread/thread.h"

namespace ijen::heap {

class Pacer {
 public:
  // Any running thread may call it. It is a safepoint.
  void charge(Thread& self, double nanos);
  // Of all threads together.
  int64_t slept_nanos() const { return slept_nanos_; }

 private:
  std::atomic<int64_t> clock_ = 0;
  std::atomic<int64_t> slept_nanos_ = 0;
};

}  // namespace ijen::heap
