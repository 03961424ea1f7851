// Walking a stack that has been caught at any instruction. It is safe in a signal handler, and may fail.
//
// JavaStack starts at a site and trusts all that it reads. This walk may start in a frame that is half built, in a stub
// or in C++. The frame register leads to the newest whole frame, and the return address that belongs to that lies
// somewhere among the few words below it. Each frame is checked against its code before it is believed.
#pragma once

#include <ucontext.h>

#include <span>

#include "thread/sampled_stack.h"

namespace ijen {

class Thread;

struct WalkedStack {
  enum class End : uint8_t {
    Whole,
    Truncated,  // There was no room for more, or they are frozen in a heap that is being collected.
    Failed,     // Nothing is known.
  };

  int frame_count = 0;
  End end = End::Whole;
  Activity activity = Activity::Stopped;
  int64_t virtual_thread_id = 0;  // Of the one that the frames belong to.
};

// For the handler of a signal on that thread. It fills `frames` from the newest on.
WalkedStack walk_interrupted_stack(const Thread& thread, const ucontext_t& context, std::span<SampledFrame> frames);

// For a caller that holds the list of threads. It fails if the thread runs meanwhile.
WalkedStack walk_stopped_stack(const Thread& thread, std::span<SampledFrame> frames);

// For the handler of faults. If the calling thread was walking, that walk fails, and this does not return.
void abandon_walk_at_fault(const ucontext_t& context);

// For the work of a safepoint, which may move the objects in which a stopped thread's walk would look for frames.
class [[nodiscard]] HeapClosedToWalks {
 public:
  HeapClosedToWalks();
  ~HeapClosedToWalks();
  HeapClosedToWalks(const HeapClosedToWalks&) = delete;
  HeapClosedToWalks& operator=(const HeapClosedToWalks&) = delete;
};

}  // namespace ijen
