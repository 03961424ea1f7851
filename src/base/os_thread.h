// Starting a thread of the operating system. Every thread that the VM makes starts here.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace ijen {

// `body` gets `stack_size` bytes of stack and Java's floating-point mode, whatever its creator has. `name` may be null.
// Nothing if the system has no thread to spare. The caller joins the thread.
[[nodiscard]] std::optional<pthread_t> start_joinable_thread(const char* name, size_t stack_size,
                                                             std::function<void()> body);
// The same for one that nobody waits for.
[[nodiscard]] bool start_detached_thread(const char* name, size_t stack_size, std::function<void()> body);

// The kernel's name for a thread of this process. Empty if it has ended.
std::string name_of_os_thread(int32_t os_id);

// For a thread that works in long stretches: a thread that wakes takes its processor at once, and not at the end of a
// time slice. Its share of the time stays the same. Linux has this from 6.12 on.
void give_way_to_waking_threads();

}  // namespace ijen
