#include "heap/trace/work_pool.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/processor.h"

namespace ijen::heap {
namespace {

constexpr int kBatchesAlone = 128;  // A few times what it takes to wake a thread.
constexpr int kIdleSpins = 2000;
constexpr size_t kMostStolen = 4096;

}  // namespace

WorkPool::WorkPool(Gang& gang, int most_workers)
    : gang_(gang), queue_count_(most_workers), queues_(new StealQueue[most_workers]) {}

void WorkPool::run(int workers, FunctionRef<void(int)> work) {
  may_recruit_ = workers > 1;
  batches_alone_ = 0;
  is_shared_ = false;
  is_stopping_ = false;
  busy_ = 1;
  gang_.run(workers, [&](int worker) {
    if (worker == 0 && std::exchange(expects_much_, false) && may_recruit_) {
      is_shared_ = true;
      gang_.recruit();
    }
    if (worker == 0 || become_busy()) work(worker);
  });
  assert(is_stopping_ || (busy_ == 0 && is_empty()));
  is_shared_ = false;
}

bool WorkPool::recruit_when_due() {
  if (!may_recruit_) return false;
  ++batches_alone_;
  if (batches_alone_ <= kBatchesAlone) return false;
  is_shared_ = true;
  gang_.recruit();
  return true;
}

void WorkPool::share(int worker, TaskStack& stack) {
  if (!is_shared_ && !recruit_when_due()) return;
  StealQueue& queue = queues_[worker];
  if (stack.size() < 2 || idle_.load(std::memory_order_relaxed) == 0 || queue.has_tasks) return;
  const auto middle = stack.begin() + static_cast<ptrdiff_t>(stack.size() / 2);
  {
    const Locked locked(queue.mutex);
    queue.tasks.assign(stack.begin(), middle);
    queue.has_tasks = true;
  }
  stack.erase(stack.begin(), middle);
  wake_idle();
}

void WorkPool::hand_over(int worker, TaskStack& stack) {
  if (stack.empty()) return;
  StealQueue& queue = queues_[worker];
  const Locked locked(queue.mutex);
  queue.tasks.insert(queue.tasks.end(), stack.begin(), stack.end());
  queue.has_tasks = true;
  stack.clear();
}

bool WorkPool::steal(int worker, TaskStack& stack) {
  for (int i = 0; i < queue_count_; ++i) {
    StealQueue& queue = queues_[(worker + i) % queue_count_];
    if (!queue.has_tasks) continue;
    const Locked locked(queue.mutex);
    const size_t count = std::min((queue.tasks.size() + 1) / 2, kMostStolen);
    stack.assign(queue.tasks.end() - static_cast<ptrdiff_t>(count), queue.tasks.end());
    queue.tasks.resize(queue.tasks.size() - count);
    queue.has_tasks = !queue.tasks.empty();
    if (count != 0) return true;
  }
  return false;
}

// Only a busy worker fills a queue, and it looks at all of them before it goes idle. So when none is busy, all is
// done.
bool WorkPool::refill(int worker, TaskStack& stack) {
  assert(stack.empty());
  while (!steal(worker, stack)) {
    become_idle();
    wait_for_tasks();
    if (!become_busy()) return false;
  }
  return true;
}

// Or for the end of the run.
void WorkPool::wait_for_tasks() {
  auto must_wait = [this] { return busy_ != 0 && !is_stopping_ && is_empty(); };
  ++idle_;
  for (int spin = 0; spin < kIdleSpins && must_wait(); ++spin) spin_pause();
  if (must_wait()) {
    ++asleep_;
    // The news are read before the condition, so that none that come in between are slept through.
    for (uint32_t seen = news_; must_wait(); seen = news_) futex_wait(news_, seen);
    --asleep_;
  }
  --idle_;
}

void WorkPool::leave(int worker, TaskStack& stack) {
  is_stopping_ = true;
  if (worker != 0) hand_over(worker, stack);
  become_idle();
  wake_idle();
}

bool WorkPool::is_empty() const {
  return std::none_of(queues_.get(), queues_.get() + queue_count_,
                      [](const StealQueue& queue) { return queue.has_tasks.load(); });
}

bool WorkPool::become_busy() {
  int seen = busy_;
  do {
    if (seen == 0 || is_stopping_) return false;
  } while (!busy_.compare_exchange_weak(seen, seen + 1));
  return true;
}

void WorkPool::become_idle() {
  if (--busy_ == 0) wake_idle();
}

void WorkPool::wake_idle() {
  if (asleep_ == 0) return;
  ++news_;
  futex_wake(news_);
}

}  // namespace ijen::heap
