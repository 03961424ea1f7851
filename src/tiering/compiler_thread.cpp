#include "tiering/compiler_thread.h"

#include <algorithm>

#include "base/flags.h"
#include "base/mutex.h"
#include "base/os.h"
#include "runtime/native_memory.h"
#include "runtime/threads.h"
#include "tiering/sweeper.h"

namespace ijen {
namespace {

constexpr size_t kStackSize = 8 * MiB;
constexpr int64_t kIdleNanos = 1'000'000'000;
constexpr int64_t kNanosBetweenAttempts = 100'000'000;

// Only running threads take it, so at a safepoint it is free.
Mutex<LockRank::CompileQueue> queue_mutex;
Parker work_parker;
std::atomic<bool> is_started = false;
int64_t next_attempt = 0;
std::atomic<bool> needs_room = false;
std::atomic<uint32_t> finished_count = 0;

std::vector<OptimizeRequest>& waiting() {
  static auto* const requests = new std::vector<OptimizeRequest>;
  return *requests;
}

// The bits of MethodExtras::queued and refusals.
constexpr uint8_t kWholeMethodBit = 1, kOsrBit = 2;

uint8_t bit_of(const OptimizeRequest& request) { return request.is_osr() ? kOsrBit : kWholeMethodBit; }

// Heat goes on rising while a method waits, so it tells which are still hot. At equal heat, a running loop goes first.
bool is_less_urgent(const OptimizeRequest& a, const OptimizeRequest& b) {
  return std::pair(a.method->extras().heat, a.is_osr()) < std::pair(b.method->extras().heat, b.is_osr());
}

std::optional<OptimizeRequest> take_hottest() {
  const Locked locked(queue_mutex);
  if (waiting().empty()) return std::nullopt;
  const auto hottest = std::ranges::max_element(waiting(), is_less_urgent);
  const OptimizeRequest request = *hottest;
  *hottest = waiting().back();
  waiting().pop_back();
  return request;
}

void serve(Thread& thread, const OptimizeRequest& request) {
  HandleScope scope(thread);
  scope.root(request.method->holder->mirror);
  // A method that is passed over asks again when it has become hot again.
  const OptimizeOutcome outcome =
      has_room_for_optional_work() ? optimize_method(thread, request) : OptimizeOutcome::Outdated;
  if (outcome == OptimizeOutcome::NoRoom) needs_room = true;

  const Locked locked(queue_mutex);
  MethodExtras& extras = request.method->extras();
  if (outcome != OptimizeOutcome::Installed) extras.heat = 0;
  if (outcome == OptimizeOutcome::Refused) extras.refusals |= bit_of(request);
  extras.queued &= ~bit_of(request);
  ++finished_count;
  if (!flags.BackgroundCompilation) futex_wake(finished_count);
}

bool sleep_until_asked(Thread& thread, int64_t deadline) {
  const Stopped stopped(thread);
  return work_parker.park(deadline);
}

void wait_for_work(Thread& thread) {
  if (sleep_until_asked(thread, monotonic_nanos() + kIdleNanos)) return;
  give_back_native_memory(thread);
  sleep_until_asked(thread, kForever);
}

[[noreturn]] void run(Thread& thread) {
  for (;;) {
    sweep_code_cache(thread, needs_room.exchange(false));
    if (const std::optional<OptimizeRequest> request = take_hottest()) {
      serve(thread, *request);
    } else {
      wait_for_work(thread);
    }
  }
}

void wait_until_served(Thread& thread, const OptimizeRequest& request) {
  const Stopped stopped(thread);
  for (;;) {
    // The count is read first, so that the wait ends at once if a compilation finishes after the test.
    const uint32_t seen = finished_count;
    if (!is_queued(request)) return;
    futex_wait(finished_count, seen);
  }
}

// Starts the thread if need be. False if the system has none to spare, which is tried again after a while.
bool ensure_thread() {
  if (is_started) return true;
  const Locked locked(queue_mutex);
  if (!is_started && monotonic_nanos() >= next_attempt) {
    is_started = start_hidden_thread("Optimizer", kStackSize, run);
    next_attempt = monotonic_nanos() + kNanosBetweenAttempts;
  }
  return is_started;
}

}  // namespace

void request_optimization(Thread& thread, const OptimizeRequest& request) {
  MethodExtras& extras = request.method->extras();
  if (!ensure_thread()) {
    extras.heat = 0;
    return;
  }
  {
    const Locked locked(queue_mutex);
    if (((extras.queued | extras.refusals) & bit_of(request)) != 0) return;
    extras.queued |= bit_of(request);
    waiting().push_back(request);
  }
  work_parker.unpark();
  if (!flags.BackgroundCompilation) wait_until_served(thread, request);
}

bool is_queued(const OptimizeRequest& request) {
  return (__atomic_load_n(&request.method->extras().queued, __ATOMIC_ACQUIRE) & bit_of(request)) != 0;
}

void ask_for_room_in_code_cache() {
  needs_room = true;
  if (ensure_thread()) work_parker.unpark();
}

void forget_requests_of_dead_classes() {
  std::erase_if(waiting(), [](const OptimizeRequest& request) { return request.method->holder->has(trait::kDead); });
}

}  // namespace ijen
