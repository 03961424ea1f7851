#include "runtime/native_memory.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>

#include "base/log.h"
#include "base/mutex.h"
#include "base/os.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"
#include "code/code_cache.h"
#include "heap/heap.h"
#include "heap/reports/statistics.h"
#include "object/known.h"
#include "runtime/exceptions.h"
#include "runtime/memory_areas.h"

namespace ijen {
namespace {

// Parts of the margin.
constexpr size_t kAllowancePart = 8, kVitalPart = 4, kOptionalPart = 2;
constexpr size_t kLargestAllowance = 4 * MiB;
// malloc maps a larger block by itself, and so can move it without a copy.
constexpr size_t kLargestInArena = 2 * MiB;
constexpr int64_t kCleanersPollNanos = 1'000'000, kLongestWaitForCleaners = 2'000'000'000;
constexpr int64_t kLongestNapForCleaners = 300'000'000;
constexpr int64_t kNanosBetweenReports = 5'000'000'000;

// It comes out of the margin, so that a program at the limit gets at least so much for each collection.
constinit std::atomic<int64_t> allowance = 0;
constinit Mutex<LockRank::Leaf> look_mutex;
constinit std::atomic<uint32_t> is_relieving = 0;
// Signed, since a program may give Unsafe what native code has allocated.
constinit std::atomic<int64_t> direct_bytes = 0;
constinit std::atomic<int64_t> next_report = 0;

bool take_from_allowance(int64_t size) {
  int64_t left = allowance.load(std::memory_order_relaxed);
  while (left >= size) {
    if (!allowance.compare_exchange_weak(left, left - size, std::memory_order_relaxed)) continue;
    promise_memory(size);
    return true;
  }
  return false;
}

// The young generation fills what it has committed without asking again.
bool leaves_room_for_young(int64_t room) {
  if (room < 0) return false;
  const heap::HeapUsage usage = heap::current_usage();
  size_t unused = 0;
  for (const heap::Pool pool : {heap::Pool::Eden, heap::Pool::Survivor})
    unused += usage[pool].committed - std::min(usage[pool].committed, usage[pool].used);
  // Those pages are mostly resident already, but it takes longer to find that out.
  const auto spare = static_cast<size_t>(room);
  return unused <= spare || usage.committed() <= resident_heap_bytes() + spare;
}

bool take_from_budget(int64_t size, Need need) {
  const Locked locked(look_mutex);
  if (take_from_allowance(size)) return true;
  const int64_t room = room_in_budget() - size;
  const bool fits =
      need == Need::Vital ? room >= -static_cast<int64_t>(budget_margin() / kVitalPart) : leaves_room_for_young(room);
  if (!fits) return false;
  promise_memory(size);
  allowance = static_cast<int64_t>(std::min(budget_margin() / kAllowancePart, kLargestAllowance));
  return true;
}

bool reference_handler_is_busy() {
  return heap::has_pending_references() || known::Reference_processPendingActive.get_static();
}

void nap(Thread& thread, int64_t nanos) {
  const Stopped stopped(thread);
  Parker().park(monotonic_nanos() + nanos);
}

// Reference.waitForReferenceProcessing would wait for ever if a cleaner needed a lock that this thread holds.
void wait_for_cleaners(Thread& thread) {
  const int64_t deadline = monotonic_nanos() + kLongestWaitForCleaners;
  // Twice, since it takes the list before it says that it is active, and passes some work to other threads.
  for (int times_idle = 0; times_idle < 2 && monotonic_nanos() < deadline;) {
    nap(thread, kCleanersPollNanos);
    times_idle = reference_handler_is_busy() ? 0 : times_idle + 1;
  }
}

bool can_relieve(const Thread& thread) { return thread.mutator.may_collect && thread.mutator.critical_depth == 0; }

void free_what_is_dead(Thread& thread) {
  heap::collect(thread, CollectionCause::MemoryBudget);
  wait_for_cleaners(thread);
  give_back_native_memory(thread);
}

bool relieve_and_take(Thread& thread, int64_t size, Need need) {
  give_back_native_memory(thread);
  if (take_from_budget(size, need)) return true;
  free_what_is_dead(thread);
  if (take_from_budget(size, need)) return true;
  // Some cleaners have threads of their own, as those of direct buffers do from JDK 25 on. On a busy machine they may
  // not have run yet, and meanwhile other threads may fill what they free with new garbage.
  if (direct_bytes < size) return false;
  for (int64_t nanos = kCleanersPollNanos; nanos < kLongestNapForCleaners; nanos *= 2) {
    nap(thread, nanos);
    give_back_native_memory(thread);
    if (take_from_budget(size, need)) return true;
  }
  free_what_is_dead(thread);
  return take_from_budget(size, need);
}

bool take_memory(Thread& thread, int64_t size, Need need) {
  if (take_from_allowance(size)) return true;
  // One thread collects for all that have run out together.
  while (!take_from_budget(size, need)) {
    if (!can_relieve(thread)) return false;
    if (is_relieving.exchange(1) == 0) {
      const bool is_taken = relieve_and_take(thread, size, need);
      is_relieving = 0;
      futex_wake(is_relieving);
      return is_taken;
    }
    const Stopped stopped(thread);
    futex_wait(is_relieving, 1);
  }
  return true;
}

bool find_room_in_system(Thread& thread, size_t size, Need need) {
  auto has_room = [&] { return need == Need::Vital ? system_has_last_room_for(size) : malloc_has_room_for(size); };
  if (has_room()) return true;
  if (!can_relieve(thread)) return false;
  free_what_is_dead(thread);
  return has_room();
}

// Once it has freed a large block, glibc keeps up to twice that at the end of each thread's arena, where malloc_trim
// does not reach.
void prepare_malloc_for(size_t size) {
  static constinit std::atomic<bool> is_prepared = false;
  if (size < kLargestInArena || is_prepared.exchange(true)) return;
  // NOLINTBEGIN(concurrency-mt-unsafe): mallopt takes malloc's lock.
  for (const char* setting : {"MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_", "GLIBC_TUNABLES"}) {
    if (std::getenv(setting) != nullptr) return;
  }
  mallopt(M_MMAP_THRESHOLD, kLargestInArena);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestInArena);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace

Grant::Grant(Thread& thread, size_t size, Need need, std::string_view purpose) {
  is_given_ = find_room_in_system(thread, size, need);
  const std::optional<size_t> budget = memory_budget();
  if (!budget || !is_given_) return;
  is_given_ = size < *budget && take_memory(thread, static_cast<int64_t>(size), need);
  if (is_given_) {
    promised_ = static_cast<int64_t>(size);
  } else {
    report_exhausted_budget(thread, fmt::format("{} ({} bytes)", purpose, size));
  }
}

Grant::~Grant() {
  if (promised_ != 0) promise_memory(-promised_);
}

void make_room_for_mapping(Thread& thread, size_t size) {
  if (can_relieve(thread) && !system_has_room_for(size)) free_what_is_dead(thread);
}

// NOLINTBEGIN(cppcoreguidelines-no-malloc, clang-analyzer-unix.Malloc): Java code owns this memory.
void* allocate_direct_memory(Thread& thread, size_t size) { return reallocate_direct_memory(thread, nullptr, size); }

void* reallocate_direct_memory(Thread& thread, void* memory, size_t size) {
  prepare_malloc_for(size);
  if (!has_memory_budget())
    return find_room_in_system(thread, size, Need::Ordinary) ? std::realloc(memory, size) : nullptr;
  const size_t kept = std::min(malloc_usable_size(memory), size);
  const size_t needed = size == kept ? 0 : size - kept + std::min(kept, kLargestInArena);
  const Grant grant(thread, needed, Need::Ordinary, "direct memory");
  if (!grant) return nullptr;
  const size_t former_size = malloc_usable_size(memory);
  auto* moved = static_cast<uint8_t*>(std::realloc(memory, size));
  if (moved == nullptr) return nullptr;
  direct_bytes += static_cast<int64_t>(malloc_usable_size(moved) - former_size);
  // The kernel counts a page once it is touched, and later there would be no way to refuse.
  const Stopped stopped(thread);
  touch_memory(moved + kept, size - kept);
  return moved;
}

void free_direct_memory(void* memory) {
  if (has_memory_budget()) direct_bytes -= static_cast<int64_t>(malloc_usable_size(memory));
  std::free(memory);
}
// NOLINTEND(cppcoreguidelines-no-malloc, clang-analyzer-unix.Malloc)

size_t direct_memory_bytes() { return std::max<int64_t>(direct_bytes, 0); }

Throws<> pay_for_stack(Thread& thread) {
  // This frame is below the Java frame that polled.
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (here >= thread.stack.mark) return {};
  // It moves after a refusal too, so that the handlers on the way out can run.
  const uintptr_t former_mark = std::exchange(thread.stack.mark, here - ThreadStack::kStep);
  const Grant grant(thread, former_mark - thread.stack.mark, Need::Vital, "a deeper stack");
  if (!grant) return raise_out_of_memory(thread, "unable to grow the thread's stack");
  return {};
}

bool has_room_for_optional_work() {
  constexpr size_t kMostForOneMethod = 48 * MiB;
  if (!metaspace::has_room_for(0) || !system_has_room_for(kMostForOneMethod)) return false;
  return !has_memory_budget() || room_in_budget() > -static_cast<int64_t>(budget_margin() / kOptionalPart);
}

void give_back_native_memory(Thread& thread) {
  metaspace::trim();
  code_cache::trim();
  const Stopped stopped(thread);
  malloc_trim(0);
}

void report_exhausted_budget(Thread& thread, std::string_view purpose) {
  const int64_t now = monotonic_nanos();
  int64_t due = next_report;
  if (now < due || !next_report.compare_exchange_strong(due, now + kNanosBetweenReports)) return;
  write_console(Console::Err, fmt::format("The memory budget of the process has no room for {}.\n{}", purpose,
                                          describe(measure_memory_areas(thread))));
}

}  // namespace ijen
