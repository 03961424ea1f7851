// The list of threads, and safepoints: holding them all at places where their references are known.
//
// The thread that wants a safepoint coordinates it and does the work. It asks every other thread to stop and waits for
// those that are running. One in native code counts as stopped already, and waits when it tries to come back.
#pragma once

#include <span>

#include "base/function_ref.h"
#include "thread/thread.h"

namespace ijen {

// Keeps the list as it is, and with it every listed Thread alive. Taking it is a safepoint; none may follow while it is
// held. `self` is running, or null for a caller that is stopped or is no Java thread.
class [[nodiscard]] ThreadList {
 public:
  explicit ThreadList(Thread* self);
  ~ThreadList();
  ThreadList(const ThreadList&) = delete;
  ThreadList& operator=(const ThreadList&) = delete;

  std::span<Thread* const> threads() const;
  void add(Thread& thread) const;
  void remove(Thread& thread) const;
};

// Runs `work` while every other thread is stopped. Another thread's safepoint may come first.
void at_safepoint(Thread& self, FunctionRef<void(std::span<Thread* const> threads)> work);

// Stops every other thread for good, as the process ends.
void stop_threads_forever(Thread& self);

}  // namespace ijen
