// A memory fence that one thread runs on behalf of all threads of the process.
//
// Two threads that each write a word and then read the other's both need a fence in between. If one of them does so
// rarely, it can pay for both: the kernel interrupts each processor that is running one of our threads.
#pragma once

namespace ijen {

// Whether process_fence() is expected to work.
bool has_process_fence();
// False if the kernel refuses. It is then never asked again.
[[nodiscard]] bool process_fence();

}  // namespace ijen
