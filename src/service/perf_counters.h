// Keeping the performance counters up to date for tools. The signal dispatcher samples them between its other work:
// every PerfDataSamplingInterval while they change, and less and less often while they do not.
#pragma once

#include <span>

#include "thread/thread.h"

namespace ijen::service {

// For the dispatcher: samples, and gives the monotonic_nanos() at which to do so again.
int64_t sample_counters(Thread& thread);
// Wakes it. It may be called at a safepoint.
void sample_counters_soon();

// As CounterHooks has them.
void publish_counters(Thread& thread);
std::span<uint8_t> share_counters(Thread& thread);

void note_end_of_start();
// For a running thread at exit, if a flag asks for that.
void save_counters();

}  // namespace ijen::service
