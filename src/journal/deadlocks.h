// Deadlocks that class initializers take part in. Nothing is thrown, and the threads even count as runnable.
#pragma once

#include <span>
#include <string>

#include "thread/thread.h"

namespace ijen {

// Notes and explains a deadlock that the thread has run into, unless another thread has done so. The result stands for
// the wait at the end of the chain, and the next look in the same wait takes it as `last_look`.
uint64_t look_for_deadlock(Thread& thread, uint64_t last_look);

// For a thread dump, at its safepoint. Empty if there is none.
std::string describe_initializer_deadlocks(std::span<Thread* const> threads);

}  // namespace ijen
