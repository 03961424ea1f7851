// The stack of another thread: recorded at a safepoint, and turned into StackTraceElements after it.
#pragma once

#include <vector>

#include "runtime/backtrace.h"
#include "thread/stack_walk.h"

namespace ijen {

using Trace = std::vector<RecordedFrame>;

// Where tools show a frame of another thread. As on HotSpot, one that waits for a monitor is on the block's first line.
Bci shown_bci(const JavaFrame& frame);

// The stack's thread is held by a safepoint or a handshake.
Trace frames_of(const JavaStack& stack, size_t max_depth = SIZE_MAX);
// Roots their classes in the innermost scope of `self`, as the other thread will go on. No safepoint may come between.
void keep_classes(Thread& self, const Trace& trace);
// Both, at a safepoint.
Trace trace_of(Thread& self, const JavaStack& stack, size_t max_depth = SIZE_MAX);

// A StackTraceElement[].
Throws<Ref<ObjectArray>> elements_of(Thread& thread, const Trace& trace);

}  // namespace ijen
