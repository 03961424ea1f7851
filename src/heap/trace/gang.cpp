#include "heap/trace/gang.h"

#include <cassert>
#include <utility>

#include "base/futex.h"
#include "base/os.h"
#include "base/os_thread.h"
#include "base/processor.h"

namespace ijen::heap {

Gang::~Gang() {
  is_disbanded_ = true;
  ++calls_;
  futex_wake(calls_);
  for (const pthread_t helper : helpers_) pthread_join(helper, nullptr);
}

void Gang::run(int workers, FunctionRef<void(int)> work) {
  assert(inside_ == 0 && "the gang has one job at a time");
  work_ = &work;
  workers_ = workers;
  last_number_ = 0;
  work(0);
  // No more helpers may join, and those that have are about to finish.
  const bool was_open = (inside_.fetch_and(~kOpen) & kOpen) != 0;
  constexpr int kSpins = 500;
  for (int spin = 0; spin < kSpins && inside_ != 0; ++spin) spin_pause();
  for (uint32_t seen = inside_; seen != 0; seen = inside_) futex_wait(inside_, seen);
  if (was_open) shared_nanos_ += monotonic_nanos() - opened_at_;
}

void Gang::recruit() {
  if (workers_ == 1) return;
  const bool was_open = (inside_.fetch_or(kOpen) & kOpen) != 0;
  if (was_open) return;
  opened_at_ = monotonic_nanos();
  ++calls_;
  futex_wake(calls_, workers_ - 1);
  start_helpers();
}

// They start a few at a time, since many threads take longer to start than a first job has left.
void Gang::start_helpers() {
  constexpr size_t kMostAtOnce = 16;
  const size_t wanted = std::min<size_t>(helpers_.size() + kMostAtOnce, workers_ - 1);
  while (helpers_.size() < wanted) {
    const std::optional<pthread_t> helper = start_joinable_thread("GC Worker", kStackSize, [this] { serve(); });
    if (!helper) return;
    helpers_.push_back(*helper);
  }
}

bool Gang::try_to_join() {
  uint32_t seen = inside_;
  do {
    if ((seen & kOpen) == 0) return false;
  } while (!inside_.compare_exchange_weak(seen, seen + 1));
  return true;
}

void Gang::serve() {
  while (true) {
    const uint32_t call = calls_;
    if (is_disbanded_) return;
    if (try_to_join()) {
      // An earlier job may have started more helpers than this one wants.
      const int number = ++last_number_;
      if (number < workers_) (*work_)(number);
      if (--inside_ == 0) futex_wake(inside_);
    }
    while (calls_ == call) futex_wait(calls_, call);
  }
}

void Gang::for_each(int workers, size_t count, FunctionRef<void(size_t, int)> work) {
  constexpr int64_t kNanosAlone = 200'000;
  std::atomic<size_t> next = 0;
  const int64_t start = monotonic_nanos();
  run(workers, [&](int worker) {
    bool is_alone = worker == 0 && workers > 1;
    for (size_t part = next++; part < count; part = next++) {
      if (is_alone && part + 1 < count && monotonic_nanos() - start > kNanosAlone) {
        is_alone = false;
        recruit();
      }
      work(part, worker);
    }
  });
}

bool Gang::use_up(int workers, std::vector<Extent>& parts, FunctionRef<bool()> should_stop,
                  FunctionRef<void(Extent, int)> work) {
  if (parts.empty()) return true;
  for_each(workers, parts.size(), [&](size_t part, int worker) {
    if (!should_stop()) work(std::exchange(parts[part], {}), worker);
  });
  std::erase_if(parts, [](Extent part) { return part.is_empty(); });
  return parts.empty();
}

}  // namespace ijen::heap
