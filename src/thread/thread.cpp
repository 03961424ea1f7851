#include "thread/thread.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <csignal>
#include <vector>

#include "base/bits.h"
#include "base/imaged.h"
#include "base/memory_budget.h"
#include "base/mutex.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"
#include "object/barrier.h"
#include "thread/native_stack.h"
#include "thread/stack_walk.h"

namespace ijen {

IMAGED const void* Thread::stub_table[kMaxStubs] = {};

namespace {

// A thread's own mapping holds a stack for signals, the frame image, and last the handles, which can so grow in place.
// With the first, native code that overflows its stack still gets a crash report.
constexpr size_t kSignalStackBytes = 128 * KiB;
constexpr size_t kHandlesOffset = kSignalStackBytes + Thread::kFrameImageSize;
constexpr size_t kHandlesStep = 32 * KiB;
constexpr size_t kLargestMapping = 20 * MiB;
constexpr size_t kFirstLockCapacity = 16;
constexpr size_t kGuardSize = 2 * kPageSize;
constexpr uint32_t kHolds = Thread::kSafepoint | Thread::kSuspend;
// Most threads reach a poll sooner than the coordinator could sleep and wake.
constexpr int kSpins = 200;

Mutex<LockRank::Leaf> spare_mutex;
std::vector<Thread*>& spare_threads() {
  static auto* const threads = new std::vector<Thread*>;
  return *threads;
}

Thread* take_spare_thread() {
  const Locked locked(spare_mutex);
  if (spare_threads().empty()) return nullptr;
  Thread* spare = spare_threads().back();
  spare_threads().pop_back();
  return spare;
}

// Reserving the room to grow would count against `ulimit -v`. So the mappings lie apart from one another, and far below
// the libraries, where the kernel puts nothing until it has handed out terabytes.
uintptr_t new_home() {
  constexpr uintptr_t kDistance = 4096 * GiB;
  static constinit std::atomic<size_t> count = 0;
  return align_down(reinterpret_cast<uintptr_t>(&count) - kDistance, kPageSize) - count++ * kLargestMapping;
}

}  // namespace

Thread* Thread::create() {
  Thread* thread = take_spare_thread();
  if (thread == nullptr) {
    thread = new Thread;
    thread->home_ = new_home();
  } else {
    const uintptr_t home = thread->home_;
    const uint32_t hash_serial = thread->hash_serial;
    thread = new (thread) Thread;
    thread->home_ = home;
    thread->hash_serial = hash_serial;
  }

  size_t size = kHandlesOffset + kHandlesStep;
  uint8_t* mapping = map_memory_at(thread->home_, size, Protection::ReadWrite);
  if (mapping == nullptr) {
    size = kLargestMapping;
    mapping = map_memory(size);
  }
  if (mapping == nullptr) {
    thread->destroy();
    return nullptr;
  }
  thread->mapping_ = mapping;
  thread->frame_image = mapping + kSignalStackBytes;
  thread->handle_base = thread->handle_top = reinterpret_cast<StoredRef*>(mapping + kHandlesOffset);
  thread->handle_end = reinterpret_cast<StoredRef*>(mapping + size);
  thread->lock_base = thread->lock_top = new LockEntry[kFirstLockCapacity]{};
  thread->lock_last = thread->lock_base + kFirstLockCapacity - 1;
  thread->card_base = barrier::card_base;
  std::copy(std::begin(stub_table), std::end(stub_table), thread->stubs);
  return thread;
}

void Thread::destroy() {
  assert(current_ != this && critical_depth == 0 && anchor.frame == nullptr);
  if (mapping_ != nullptr) unmap_memory(mapping_, reinterpret_cast<uint8_t*>(handle_end) - mapping_);
  delete[] lock_base;
  const Locked locked(spare_mutex);
  spare_threads().push_back(this);
}

bool Thread::make_room_for_handles(size_t count) {
  const auto end = reinterpret_cast<uintptr_t>(handle_end);
  const auto needed_end = reinterpret_cast<uintptr_t>(handle_top + count);
  if (needed_end <= end) return true;
  const size_t more = align_up(needed_end - end, kHandlesStep);
  if (end + more > reinterpret_cast<uintptr_t>(mapping_) + kLargestMapping) return false;
  if (!system_has_last_room_for(more) || map_memory_at(end, more, Protection::ReadWrite) == nullptr) return false;
  handle_end += more / sizeof(StoredRef);
  return true;
}

void Thread::make_room_for_handle_or_exit() {
  allocate_or_exit("a thread's handles", [&] { return make_room_for_handles(1); });
}

void Thread::bind_to_os_thread(size_t stack_size) {
  assert(current_ == nullptr && !is_running());
  os_id = gettid();
  find_stack(stack_size);
  reset_poll();
  prepare_for_faults();
  current_ = this;
  checks::set_thread_state(checks::ThreadState::Stopped);
}

void Thread::find_stack(size_t stack_size) {
  const NativeStack stack = *allocate_or_exit("a new thread", NativeStack::of_this_thread);
  stack_end = stack.lowest;
  stack_base = stack.highest;
  // The launcher makes its thread without a guard.
  owns_guard_ = !stack.has_guard && protect_memory(reinterpret_cast<void*>(stack_end), kGuardSize, Protection::None);
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  stack_limit = std::max(stack_end + kGuardSize + kStackSlack, here - std::min(here, stack_size));
  stack_mark = has_memory_budget() ? here - kStackStep : 0;
}

void Thread::prepare_for_faults() {
  // A host's own stack for signals stays. With none at all, only the report of a native overflow is lost.
  stack_t present{};
  const stack_t own{mapping_, 0, kSignalStackBytes};
  owns_signal_stack_ =
      sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0 && sigaltstack(&own, nullptr) == 0;

  // The kernel kills a process for a fault whose signal is blocked. Libraries often block all in their threads.
  sigset_t faults;
  sigset_t blocked;
  sigemptyset(&faults);
  for (const int signal : kFaultSignals) sigaddset(&faults, signal);
  require(pthread_sigmask(SIG_UNBLOCK, &faults, &blocked) == 0, "a thread cannot unblock the signals of faults");
  sigandset(&blocked_before_, &blocked, &faults);
}

void Thread::unbind() {
  assert(current_ == this);
  // The host may reuse the stack. Joining two mappings needs nothing that the system could lack.
  if (owns_guard_) (void)protect_memory(reinterpret_cast<void*>(stack_end), kGuardSize, Protection::ReadWrite);
  // Native code may have set another since.
  stack_t present{};
  const stack_t none{nullptr, SS_DISABLE, 0};
  if (owns_signal_stack_ && sigaltstack(&none, &present) == 0 && present.ss_sp != mapping_)
    sigaltstack(&present, nullptr);
  if (sigisemptyset(&blocked_before_) == 0) pthread_sigmask(SIG_BLOCK, &blocked_before_, nullptr);
  current_ = nullptr;
  checks::set_thread_state(checks::ThreadState::Foreign);
}

void Thread::request(uint32_t what) {
  requests.fetch_or(what);
  poll_limit.store(UINTPTR_MAX);
}

void Thread::withdraw(uint32_t what) {
  requests.fetch_and(~what);
  if (held_.load()) futex_wake(requests);
}

void Thread::reset_poll() {
  poll_limit.store(std::max(stack_limit, stack_mark));
  if (requests.load() != 0) poll_limit.store(UINTPTR_MAX);
}

void Thread::wait_while_held() {
  assert(is_running());
  while ((requests.load() & kHolds) != 0) {
    held_.store(true);
    stop_running();
    for (uint32_t seen = 0; ((seen = requests.load()) & kHolds) != 0;) futex_wait(requests, seen);
    held_.store(false);
    resume_running();
  }
}

void Thread::wait_until_stopped() {
  for (int spin = 0; spin < kSpins && is_running(); ++spin) __builtin_ia32_pause();
  while (is_running()) futex_wait(running_, 1);
}

void Thread::grow_lock_stack() {
  const size_t capacity = 2 * (lock_last - lock_base + 1);
  auto* larger = new LockEntry[capacity]{};
  lock_top = std::copy(lock_base, lock_top + 1, larger) - 1;
  delete[] std::exchange(lock_base, larger);
  lock_last = larger + capacity - 1;
}

void Thread::visit_roots(RefVisitor visit) {
  assert(handle_base <= handle_top && handle_top <= handle_end && lock_base <= lock_top && lock_top <= lock_last);
  for (StoredRef* root : {&exception, &object, &async_exception, &awaited}) visit(*root);
  for (StoredRef* handle = handle_base; handle != handle_top; ++handle) visit(*handle);
  for (LockEntry* entry = lock_top; entry != lock_base; --entry) visit(entry->object);
  for (JavaFrame frame(anchor); frame; frame = JavaFrame(frame.caller_anchor())) frame.visit_references(visit);
}

}  // namespace ijen
