#include "heap/collector/background.h"

#include <ctime>

#include "base/flags.h"
#include "base/os.h"
#include "base/os_thread.h"
#include "heap/collector/plan.h"
#include "thread/safepoint.h"

namespace ijen::heap {
namespace {

constexpr uint64_t kWorthAThread = 16 * MiB;  // Allocated.
constexpr size_t kWorthShrinking = 8 * MiB, kWorthAnotherLook = 32 * MiB;

// A process below both of these is idle, though it answers a health check now and then.
constexpr double kIdleBytesPerNano = 1e-3, kIdleShareOfProcessor = 0.1;
constexpr uint64_t kLooksPerDelay = 4;

int64_t nanos_between_looks() {
  return static_cast<int64_t>(flags.IdleCollectionDelay * 1'000'000'000 / kLooksPerDelay);
}

}  // namespace

bool Background::start() {
  const Locked locked(start_mutex_);
  if (is_started_) return true;
  Thread* thread = Thread::create();
  if (thread == nullptr) return false;
  os_thread_ = start_joinable_thread("GC Background", Gang::kStackSize, [this, thread] { run(*thread); });
  is_started_ = os_thread_.has_value();
  if (!is_started_) thread->destroy();
  return is_started_;
}

void Background::wake() {
  start();
  parker_.unpark();
}

void Background::stop() {
  if (!is_started_) return;
  is_stopping_ = true;
  parker_.unpark();
  pthread_join(*os_thread_, nullptr);
}

void Background::note_allocation(size_t size) {
  const uint64_t before = allocated_.fetch_add(size, std::memory_order_relaxed);
  if (before < kWorthAThread && before + size >= kWorthAThread && flags.IdleCollectionDelay != 0) start();
}

bool Background::request_cycle(Thread& self, CollectionCause cause) {
  if (!plan_.is_concurrent() || !start()) return false;
  if (plan_.is_in_cycle()) return true;
  const uint32_t ended = ended_cycles_;
  plan_.stop_the_world(self, [&](const Roots& roots) {
    // Another thread may have started one while this one waited, and it may even be over.
    if (!plan_.is_in_cycle() && ended_cycles_ == ended) plan_.start_cycle(roots, cause);
  });
  return true;
}

bool Background::run_cycle(Thread& self, CollectionCause cause) {
  if (!plan_.is_concurrent() || !start()) return false;
  bool has_started_one = false;
  while (!has_started_one) {
    plan_.stop_the_world(self, [&](const Roots& roots) {
      has_started_one = !plan_.is_in_cycle();
      if (has_started_one) plan_.start_cycle(roots, cause);
    });
    await_cycle(self);
  }
  return true;
}

void Background::await_cycle(Thread& self) {
  if (!plan_.is_in_cycle() || !start()) return;
  const uint32_t ended = ended_cycles_;
  const Stopped stopped(self);
  while (ended_cycles_ == ended) futex_wait(ended_cycles_, ended);
}

void Background::note_end_of_cycle() {
  ++ended_cycles_;
  futex_wake(ended_cycles_);
}

void Background::run(Thread& thread) {
  thread.bind_to_os_thread(SIZE_MAX);
  if (algorithm() == Algorithm::Concurrent) give_way_to_waking_threads();
  ThreadList(nullptr).add(thread);
  last_look_ = activity_now();
  while (!is_stopping_) {
    const int64_t next_look = flags.IdleCollectionDelay != 0 ? last_look_.time + nanos_between_looks() : kForever;
    parker_.park(std::min(next_look, plan_.time_of_next_work()));
    const Running running(thread);
    while (!is_stopping_ && plan_.work_concurrently(thread)) thread.poll();
    if (!is_stopping_ && monotonic_nanos() >= next_look) look_for_idleness(thread);
  }
  ThreadList(nullptr).remove(thread);
  thread.unbind();
  thread.destroy();
}

Background::Activity Background::activity_now() const {
  return {monotonic_nanos(), std::clock() * (1'000'000'000 / CLOCKS_PER_SEC),
          allocated_.load(std::memory_order_relaxed)};
}

void Background::look_for_idleness(Thread& thread) {
  const Activity now = activity_now();
  const auto elapsed = static_cast<double>(now.time - last_look_.time);
  const bool is_quiet = static_cast<double>(now.allocated - last_look_.allocated) < kIdleBytesPerNano * elapsed &&
                        static_cast<double>(now.cpu_nanos - last_look_.cpu_nanos) < kIdleShareOfProcessor * elapsed;
  quiet_looks_ = is_quiet ? quiet_looks_ + 1 : 0;
  // A quiet program can still let go of its data, so it is collected again whenever its idleness has doubled.
  if (quiet_looks_ >= kLooksPerDelay && std::has_single_bit(quiet_looks_)) {
    const size_t worth = quiet_looks_ == kLooksPerDelay ? kWorthShrinking : kWorthAnotherLook;
    if (spaces_.touched() > flags.MinHeapSize + worth) plan_.shrink(thread);
    plan_.client().give_back_native_memory(thread);
  }
  last_look_ = activity_now();
}

void Background::shrink_heap(Thread& self) {
  if (!request_cycle(self, CollectionCause::Idle)) {
    plan_.stop_the_world(self, [&](const Roots& roots) { plan_.collect_full(roots, CollectionCause::Idle); });
    return;
  }
  while (plan_.work_concurrently(self)) self.poll();
  bool has_more = true;
  while (has_more) {
    plan_.stop_the_world(self, [&](const Roots& roots) {
      has_more = !plan_.is_in_cycle() && plan_.tidy_when_idle(roots);
      if (!has_more && !plan_.is_in_cycle()) plan_.sizer().become_idle();
    });
  }
}

}  // namespace ijen::heap
