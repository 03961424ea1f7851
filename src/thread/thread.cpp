#include "thread/thread.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "base/bits.h"
#include "base/imaged.h"
#include "base/memory_budget.h"
#include "base/mutex.h"
#include "base/virtual_memory.h"
#include "object/barrier.h"
#include "thread/stack_walk.h"

namespace ijen {

IMAGED const void* Thread::stub_table[kMaxStubs] = {};

namespace {

constexpr size_t kHandleBytes = 16 * MiB;
// After the handles, in the same mapping. With it, native code that overflows its stack still gets a crash report.
constexpr size_t kSignalStackBytes = 128 * KiB;
constexpr size_t kMappingBytes = kHandleBytes + kSignalStackBytes + Thread::kFrameImageSize;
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

void* memory_for_thread() {
  const Locked locked(spare_mutex);
  if (spare_threads().empty()) return operator new(sizeof(Thread));
  Thread* spare = spare_threads().back();
  spare_threads().pop_back();
  return spare;
}

uint32_t next_hash_seed() {
  static std::atomic<uint32_t> count = 0;
  return ++count * 0x9e3779b9U | 1;
}

}  // namespace

Thread* Thread::create() {
  uint8_t* handles = map_memory(kMappingBytes);
  if (handles == nullptr) return nullptr;
  auto* thread = new (memory_for_thread()) Thread;
  thread->handle_base = thread->handle_top = reinterpret_cast<StoredRef*>(handles);
  thread->handle_end = reinterpret_cast<StoredRef*>(handles + kHandleBytes);
  thread->frame_image = handles + kHandleBytes + kSignalStackBytes;
  thread->lock_base = thread->lock_top = new LockEntry[kFirstLockCapacity]{};
  thread->lock_last = thread->lock_base + kFirstLockCapacity - 1;
  thread->card_base = barrier::card_base;
  thread->hash_state = next_hash_seed();
  std::copy(std::begin(stub_table), std::end(stub_table), thread->stubs);
  return thread;
}

void Thread::destroy() {
  unmap_memory(handle_base, kMappingBytes);
  delete[] lock_base;
  const Locked locked(spare_mutex);
  spare_threads().push_back(this);
}

void Thread::bind_to_os_thread(size_t stack_size) {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  size_t guard = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_getguardsize(&attributes, &guard);
  pthread_attr_destroy(&attributes);

  os_id = gettid();
  stack_end = reinterpret_cast<uintptr_t>(lowest);
  stack_base = stack_end + size;
  // The launcher makes its thread without a guard. The kernel guards the first thread's stack.
  owns_guard_ = guard == 0 && os_id != getpid() && protect_memory(lowest, kGuardSize, Protection::None);
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  stack_limit = std::max(stack_end + kGuardSize + kStackSlack, here - std::min(here, stack_size));
  stack_mark = memory_budget() ? here - kStackStep : 0;
  reset_poll();

  const stack_t own{handle_end, 0, kSignalStackBytes};
  stack_t previous{};
  sigaltstack(&own, &previous);
  owns_signal_stack_ = (previous.ss_flags & SS_DISABLE) != 0;
  if (!owns_signal_stack_) sigaltstack(&previous, nullptr);
  current_ = this;
  checks::set_thread_state(checks::ThreadState::Stopped);
}

void Thread::unbind() {
  if (owns_guard_) protect_memory(reinterpret_cast<void*>(stack_end), kGuardSize, Protection::ReadWrite);
  const stack_t none{nullptr, SS_DISABLE, 0};
  if (owns_signal_stack_) sigaltstack(&none, nullptr);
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
  for (StoredRef* root : {&exception, &object, &async_exception, &awaited}) visit(*root);
  for (StoredRef* handle = handle_base; handle != handle_top; ++handle) visit(*handle);
  for (LockEntry* entry = lock_top; entry != lock_base; --entry) visit(entry->object);
  for (JavaFrame frame(anchor); frame; frame = JavaFrame(frame.caller_anchor())) frame.visit_references(visit);
}

}  // namespace ijen
