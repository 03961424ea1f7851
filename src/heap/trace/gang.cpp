#include "heap/trace/gang.h"

#include <cassert>
#include <utility>

#include "base/futex.h"
#include "base/os.h"
#include "base/os_thread.h"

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
  inside_ &= ~kOpen;
  constexpr int kSpins = 500;
  for (int spin = 0; spin < kSpins && inside_ != 0; ++spin) __builtin_ia32_pause();
  for (uint32_t seen = 0; (seen = inside_) != 0;) futex_wait(inside_, seen);
}

void Gang::recruit() {
  if (workers_ == 1 || (inside_.fetch_or(kOpen) & kOpen) != 0) return;
  ++calls_;
  futex_wake(calls_, workers_ - 1);
  // Their number doubles with each job, since many threads take longer to start than a first job has left.
  for (size_t more = helpers_.size() + 1; more > 0 && static_cast<int>(helpers_.size()) < workers_ - 1; --more) {
    const std::optional<pthread_t> helper = start_joinable_thread("GC Worker", kStackSize, [this] { serve(); });
    if (!helper) return;
    helpers_.push_back(*helper);
  }
}

void Gang::serve() {
  for (;;) {
    const uint32_t call = calls_;
    if (is_disbanded_) return;
    uint32_t seen = inside_;
    while ((seen & kOpen) != 0 && !inside_.compare_exchange_weak(seen, seen + 1)) continue;
    if ((seen & kOpen) != 0) {
      if (const int number = ++last_number_; number < workers_) (*work_)(number);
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
    for (size_t part = 0; (part = next++) < count;) {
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
