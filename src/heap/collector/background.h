// The heap's own thread. It does the work of concurrent cycles, and notices when the process is idle.
//
// It is a listed Thread without a Java object. It works as a running one and polls, so no pause overlaps its work.
#pragma once

#include <pthread.h>

#include <optional>

#include "base/mutex.h"
#include "heap/policy/cause.h"
#include "thread/thread.h"

namespace ijen::heap {

class Plan;
class Spaces;

// Concurrent work asks this often, and gives way.
inline bool is_safepoint_wanted(const Thread& self) {
  return (self.requests.load(std::memory_order_relaxed) & Thread::kSafepoint) != 0;
}

class Background {
 public:
  Background(Plan& plan, const Spaces& spaces) : plan_(plan), spaces_(spaces) {}

  // Only a program that has allocated enough to be worth it has the thread. False if the system has none to spare.
  bool start();
  void wake();
  // The caller is no running thread.
  void stop();
  void note_allocation(size_t size);

  // These three are for a running thread outside a stop. The first two are false if the plan has no concurrent cycles,
  // or the system no thread for them.

  // Starts a cycle, unless one is under way.
  bool request_cycle(Thread& self, CollectionCause cause);
  // Waits for the end of one that starts after the call.
  bool run_cycle(Thread& self, CollectionCause cause);
  // Waits for the end of the one that is under way.
  void await_cycle(Thread& self);

  // For the plan.
  void note_end_of_cycle();
  void shrink_heap(Thread& self);

 private:
  // How the process has spent the time since the last look.
  struct Activity {
    int64_t time = 0;
    int64_t cpu_nanos = 0;
    uint64_t allocated = 0;
  };

  void run(Thread& thread);
  Activity activity_now() const;
  void look_for_idleness(Thread& thread);

  Plan& plan_;
  const Spaces& spaces_;
  Mutex<LockRank::CollectorThread> start_mutex_;
  std::atomic<bool> is_started_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::optional<pthread_t> os_thread_;
  Parker parker_;
  std::atomic<uint32_t> ended_cycles_ = 0;
  Activity last_look_;
  uint64_t quiet_looks_ = 0;  // In a row.
  alignas(64) std::atomic<uint64_t> allocated_ = 0;
};

}  // namespace ijen::heap
