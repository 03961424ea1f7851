#include "thread/safepoint.h"

#include <algorithm>
#include <cassert>
#include <vector>

#include "base/float_mode.h"
#include "base/mutex.h"
#include "base/os.h"
#include "object/barrier.h"
#include "object/observer.h"
#include "thread/safepoint_counts.h"

namespace ijen {
namespace {

// Held from the start of a safepoint to its end, too.
Mutex<LockRank::ThreadList> list_mutex;

std::vector<Thread*>& all_threads() {
  static auto* const threads = new std::vector<Thread*>;
  return *threads;
}

void stop_others(Thread& self) {
  for (Thread* thread : all_threads()) {
    if (thread != &self) thread->request(Thread::kSafepoint);
  }
  Thread::fence_transitions(all_threads());
  for (Thread* thread : all_threads()) {
    if (thread != &self) thread->wait_until_stopped();
  }
}

}  // namespace

ThreadList::ThreadList(Thread* self) {
  if (self != nullptr) self->stop_running();
  list_mutex.lock();
  // No safepoint can be under way, and a suspension must wait until the list is free again.
  if (self != nullptr) self->resume_running();
}

ThreadList::~ThreadList() { list_mutex.unlock(); }

// NOLINTBEGIN(readability-convert-member-functions-to-static): having the object proves that the lock is held.
std::span<Thread* const> ThreadList::threads() const { return all_threads(); }
void ThreadList::add(Thread& thread) const {
  assert(std::ranges::count(all_threads(), &thread) == 0);
  thread.mutator.is_marking = barrier::satb_marking != nullptr;
  thread.java.debug.reports_switches = switches_are_observed;
  all_threads().push_back(&thread);
}
void ThreadList::remove(Thread& thread) const {
  [[maybe_unused]] const size_t count = std::erase(all_threads(), &thread);
  assert(count == 1);
}
// NOLINTEND(readability-convert-member-functions-to-static)

void at_safepoint(Thread& self, FunctionRef<void(std::span<Thread* const> threads)> work) {
  assert(self.is_running());
  const ThreadList list(&self);
  const int64_t start = monotonic_nanos();
  stop_others(self);
  safepoint_counts.stopping_nanos += monotonic_nanos() - start;
  const InJavaFloatMode float_mode;  // A host's thread may trap on the inexact sums of the collector's policy.
  work(list.threads());
  safepoint_counts.nanos += monotonic_nanos() - start;
  ++safepoint_counts.count;
  for (Thread* thread : list.threads()) thread->withdraw(Thread::kSafepoint);
}

void stop_threads_forever(Thread& self) {
  {
    const Stopped stopped(self);
    list_mutex.lock();
  }
  stop_others(self);
}

}  // namespace ijen
