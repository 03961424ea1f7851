// Work stealing for a trace.
//
// Each worker has a private stack, which needs no atomic operation, and a queue that others can steal from. While
// another worker is idle, it moves the older half of its stack, which leads to the most objects, to that queue.
#pragma once

#include <memory>
#include <vector>

#include "base/mutex.h"
#include "heap/trace/gang.h"
#include "heap/trace/task.h"
#include "object/ref.h"

namespace ijen::heap {

class WorkPool {
 public:
  // A worker calls share() after about so many tasks.
  static constexpr int kBatch = 64;

  WorkPool(Gang& gang, int most_workers);

  // Each worker must go on until refill() fails, or else leave(). Worker 0 starts alone.
  void run(int workers, FunctionRef<void(int worker)> work);
  // Unless this comes before the run.
  void expect_much_work() { expects_much_ = true; }
  // Whether other workers may be at work. For worker 0 it changes only in share().
  bool is_shared() const { return is_shared_; }
  void share(int worker, TaskStack& stack);
  // For a worker whose stack is empty: waits for tasks. False once no worker has any.
  bool refill(int worker, TaskStack& stack);
  // Stops early. The tasks wait for the next run.
  void leave(int worker, TaskStack& stack);
  // Outside a run: moves the whole stack to the queue.
  void hand_over(int worker, TaskStack& stack);
  bool is_empty() const;

 private:
  struct alignas(64) StealQueue {
    Mutex<LockRank::Leaf> mutex;
    TaskStack tasks;
    std::atomic<bool> has_tasks = false;
  };

  // False if worker 0 is to stay alone for now.
  bool recruit_when_due();
  void wait_for_tasks();
  // False if the run has ended.
  bool become_busy();
  void become_idle();
  bool steal(int worker, TaskStack& stack);
  void wake_idle();

  Gang& gang_;
  const int queue_count_;
  const std::unique_ptr<StealQueue[]> queues_;
  bool expects_much_ = false;
  bool may_recruit_ = false;
  int batches_alone_ = 0;  // That worker 0 has done in this run.
  bool is_shared_ = false;
  std::atomic<bool> is_stopping_ = false;
  alignas(64) std::atomic<int> busy_ = 0;  // Once it is 0 it stays so.
  std::atomic<int> idle_ = 0;              // Those that wait for tasks,
  std::atomic<int> asleep_ = 0;            // and those of them that have stopped spinning.
  std::atomic<uint32_t> news_ = 0;         // They sleep until it changes.
};

}  // namespace ijen::heap
