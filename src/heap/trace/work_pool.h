// Work stealing for a trace.
//
// Each worker has a private stack, which needs no atomic operation. While another is idle, it moves the older half of
// that, which leads to the most objects, to a shelf of its own, and the idle steal from any shelf.
#pragma once

#include <memory>
#include <vector>

#include "base/mutex.h"
#include "heap/trace/gang.h"
#include "object/ref.h"

namespace ijen::heap {

// An address in the heap, with a flag; or if it has a count, so many references that start there.
class Task {
 public:
  static constexpr size_t kLargestCount = (size_t{1} << 29) - 1;

  Task() = default;
  Task(const void* address, bool flag, size_t count = 0)
      : bits_(reinterpret_cast<uintptr_t>(address) | (flag ? 1 : 0) | count << kCountShift) {}

  template <class T>
  T* address() const {
    return reinterpret_cast<T*>(bits_ & ((uint64_t{1} << kCountShift) - 2));
  }
  bool flag() const { return (bits_ & 1) != 0; }
  size_t count() const { return bits_ >> kCountShift; }

 private:
  static constexpr int kCountShift = 32 + kRefShift;

  uint64_t bits_ = 0;
};

using TaskStack = std::vector<Task>;

inline constexpr size_t kLongestSlice = 256;

// Pushes the later parts of a long run of references, each half of what is left, and gives the length of the first.
// So the stack stays short, and a thief gets a large share.
inline size_t push_slices(TaskStack& stack, const StoredRef* first, size_t count, bool flag) {
  while (count > kLongestSlice) {
    const size_t later = std::min(count / 2, Task::kLargestCount);
    count -= later;
    stack.emplace_back(first + count, flag, later);
  }
  return count;
}

class WorkPool {
 public:
  // A worker calls share() after about so many tasks.
  static constexpr int kBatch = 64;

  WorkPool(Gang& gang, int most_workers);

  // Each worker must go on until refill() fails, or else leave(). Worker 0 starts alone.
  void run(int workers, FunctionRef<void(int worker)> work);
  // Whether other workers may be at work. For worker 0 it changes only in share().
  bool is_shared() const { return is_shared_; }
  void share(int worker, TaskStack& stack);
  // For a worker whose stack is empty: waits for tasks. False once no worker has any.
  bool refill(int worker, TaskStack& stack);
  // Stops early. The tasks wait for the next run.
  void leave(int worker, TaskStack& stack);
  // Outside a run.
  void shelve(int worker, TaskStack& stack);
  bool is_empty() const;

 private:
  struct alignas(64) Shelf {
    Mutex<LockRank::Leaf> mutex;
    TaskStack tasks;
    std::atomic<bool> is_stocked = false;
  };

  bool become_busy();
  void become_idle();
  bool steal(int worker, TaskStack& stack);
  void wake_idle();

  Gang& gang_;
  const int shelf_count_;
  const std::unique_ptr<Shelf[]> shelves_;
  int batches_alone_ = 0;  // Left until worker 0 recruits; negative if it never will.
  bool is_shared_ = false;
  std::atomic<bool> is_stopping_ = false;
  alignas(64) std::atomic<int> busy_ = 0;  // Once it is 0 it stays so.
  std::atomic<int> idle_ = 0;
  std::atomic<int> asleep_ = 0;
  std::atomic<uint32_t> news_ = 0;
};

}  // namespace ijen::heap
