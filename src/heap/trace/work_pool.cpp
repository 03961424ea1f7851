#include "heap/trace/work_pool.h"

#include <algorithm>
#include <cassert>

namespace ijen::heap {
namespace {

constexpr int kBatchesAlone = 128;  // A few times what it takes to wake a thread.
constexpr int kIdleSpins = 2000;
constexpr size_t kMostStolen = 4096;

}  // namespace

WorkPool::WorkPool(Gang& gang, int most_workers)
    : gang_(gang), shelf_count_(most_workers), shelves_(new Shelf[most_workers]) {}

void WorkPool::run(int workers, FunctionRef<void(int)> work) {
  batches_alone_ = workers > 1 ? kBatchesAlone : -1;
  is_shared_ = false;
  is_stopping_ = false;
  busy_ = 1;
  gang_.run(workers, [&](int worker) {
    if (worker == 0 || become_busy()) work(worker);
  });
  assert(is_stopping_ || (busy_ == 0 && is_empty()));
  is_shared_ = false;
}

void WorkPool::share(int worker, TaskStack& stack) {
  if (!is_shared_) {
    if (batches_alone_ < 0 || batches_alone_-- != 0) return;
    is_shared_ = true;
    gang_.recruit();
  }
  Shelf& shelf = shelves_[worker];
  if (stack.size() < 2 || idle_.load(std::memory_order_relaxed) == 0 || shelf.is_stocked) return;
  const auto middle = stack.begin() + static_cast<ptrdiff_t>(stack.size() / 2);
  {
    const Locked locked(shelf.mutex);
    shelf.tasks.assign(stack.begin(), middle);
    shelf.is_stocked = true;
  }
  stack.erase(stack.begin(), middle);
  wake_idle();
}

void WorkPool::shelve(int worker, TaskStack& stack) {
  if (stack.empty()) return;
  Shelf& shelf = shelves_[worker];
  const Locked locked(shelf.mutex);
  shelf.tasks.insert(shelf.tasks.end(), stack.begin(), stack.end());
  shelf.is_stocked = true;
  stack.clear();
}

bool WorkPool::steal(int worker, TaskStack& stack) {
  for (int i = 0; i < shelf_count_; ++i) {
    Shelf& shelf = shelves_[(worker + i) % shelf_count_];
    if (!shelf.is_stocked) continue;
    const Locked locked(shelf.mutex);
    const size_t count = std::min((shelf.tasks.size() + 1) / 2, kMostStolen);
    stack.assign(shelf.tasks.end() - static_cast<ptrdiff_t>(count), shelf.tasks.end());
    shelf.tasks.resize(shelf.tasks.size() - count);
    shelf.is_stocked = !shelf.tasks.empty();
    if (count != 0) return true;
  }
  return false;
}

// Only a busy worker stocks a shelf, and it looks at all of them before it goes idle. So when none is busy, all is
// done.
bool WorkPool::refill(int worker, TaskStack& stack) {
  assert(stack.empty());
  for (;;) {
    if (steal(worker, stack)) return true;
    become_idle();
    ++idle_;
    auto must_wait = [this] { return busy_ != 0 && !is_stopping_ && is_empty(); };
    for (int spin = 0; spin < kIdleSpins && must_wait(); ++spin) __builtin_ia32_pause();
    if (must_wait()) {
      ++asleep_;
      for (uint32_t seen = 0; seen = news_, must_wait();) futex_wait(news_, seen);
      --asleep_;
    }
    --idle_;
    if (!become_busy()) return false;
  }
}

void WorkPool::leave(int worker, TaskStack& stack) {
  is_stopping_ = true;
  if (worker != 0) shelve(worker, stack);
  become_idle();
  wake_idle();
}

bool WorkPool::is_empty() const {
  return std::none_of(shelves_.get(), shelves_.get() + shelf_count_,
                      [](const Shelf& shelf) { return shelf.is_stocked.load(); });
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
