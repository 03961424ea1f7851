// Which collector runs, and with how many threads.
#pragma once

#include <cstdint>

namespace ijen::heap {

enum class Algorithm : uint8_t { Serial, Parallel, Cms, G1, Concurrent };

// From the flags.
Algorithm algorithm();
bool uses_regions();
// Whether it marks the old generation while the program runs.
bool has_concurrent_cycles();
// The threads that work in a pause.
int worker_count();
// Those that work while the program runs.
int concurrent_worker_count();

// Gives ParallelGCThreads and ConcGCThreads their values, unless the user has.
void settle_thread_counts();

}  // namespace ijen::heap
