// Deadlocks that class initializers take part in. Nothing is thrown, and the threads even count as runnable.
#pragma once

#include <span>
#include <string>

#include "thread/thread.h"

namespace ijen {

// Kept by a thread while it waits for a class.
class DeadlockWatch {
 public:
  static constexpr int64_t kNanosBetweenLooks = 3'000'000'000;

  // Notes and explains a deadlock that the thread has run into, unless another thread has done so.
  void look(Thread& thread);

 private:
  uint64_t last_seen_ = 0;  // Stands for the wait at the end of the chain.
};

// For a thread dump, at its safepoint. Empty if there is none.
std::string describe_initializer_deadlocks(std::span<Thread* const> threads);

}  // namespace ijen
