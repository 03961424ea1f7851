#include "heap/trace/gang.h"

#include <utility>

#include "base/bits.h"
#include "base/futex.h"
#include "base/os.h"

namespace ijen::heap {

bool start_thread(pthread_t& thread, const char* name, void* (*body)(void*), void* argument) {
  constexpr size_t kStackSize = 1 * MiB;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  const bool is_started = pthread_create(&thread, &attributes, body, argument) == 0;
  pthread_attr_destroy(&attributes);
  if (is_started) pthread_setname_np(thread, name);
  return is_started;
}

Gang::~Gang() {
  is_disbanded_ = true;
  ++calls_;
  futex_wake(calls_);
  for (const pthread_t helper : helpers_) pthread_join(helper, nullptr);
}

void Gang::run(int workers, FunctionRef<void(int)> work) {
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
  auto body = [](void* gang) -> void* {
    static_cast<Gang*>(gang)->serve();
    return nullptr;
  };
  // Their number doubles with each job, since many threads take longer to start than a first job has left.
  pthread_t helper{};
  for (size_t more = helpers_.size() + 1; more > 0 && static_cast<int>(helpers_.size()) < workers_ - 1; --more) {
    if (start_thread(helper, "GC Worker", body, this)) helpers_.push_back(helper);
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
