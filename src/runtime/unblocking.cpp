#include "runtime/unblocking.h"

#include <atomic>

#include "base/futex.h"
#include "base/mutex.h"
#include "base/os.h"
#include "runtime/calls.h"
#include "runtime/virtual_threads.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

// The longest that a thread stays on the list, if the one that has put it there runs on.
constexpr int64_t kNapNanos = 200'000;

Mutex<LockRank::Sleepers> unblocking_mutex;
constinit bool is_napping = false;           // The unblocker will look at the list without being woken.
constinit bool was_left_to_carrier = false;  // Some thread has been, since it last looked.
constinit Parker unblocker;

StoredRef& first_to_unblock() {
  static StoredRef* const root = strong_roots().add(nullptr);
  return *root;
}

std::atomic_ref<bool> is_listed(Ref<> virtual_thread) {
  return std::atomic_ref(*known::VirtualThread_onWaitingList.address(virtual_thread));
}

// With the mutex.
Ref<> take_all(StoredRef& first) {
  const Ref<> taken = barrier::load(&first);
  barrier::store_root(&first, nullptr);
  return taken;
}

// Any other scheduler is the program's, and its code must not run where it does not expect to.
bool has_default_scheduler(Ref<> thread_object) {
  return is_virtual(thread_object) &&
         known::VirtualThread_scheduler.get(thread_object) == known::VirtualThread_DEFAULT_SCHEDULER.get_static();
}

Ref<> take_list() {
  StoredRef& first = first_to_unblock();
  const Locked locked(unblocking_mutex);
  return take_all(first);
}

}  // namespace

void unblock_unmounted(Ref<> virtual_thread) {
  // If it is still on the list from an earlier time, that wakes it.
  if (is_listed(virtual_thread).exchange(true)) return;
  JavaThread& own = Thread::current()->java;
  const bool is_for_carrier = has_default_scheduler(own.current) && has_default_scheduler(virtual_thread);
  own.owes_unblocking |= is_for_carrier;
  StoredRef& first = first_to_unblock();
  {
    const Locked locked(unblocking_mutex);
    known::VirtualThread_next.set(virtual_thread, barrier::load(&first));
    barrier::store_root(&first, virtual_thread);
    was_left_to_carrier |= is_for_carrier;
    if (is_for_carrier && is_napping) return;
  }
  unblocker.unpark();
}

Ref<> take_threads_to_unblock(Thread& thread) {
  StoredRef& first = first_to_unblock();
  for (bool has_napped = false;; has_napped = true) {
    bool naps = false;
    {
      const Locked locked(unblocking_mutex);
      // It has just emptied the list, so what is there now is new, and its carrier will probably be quicker.
      if (first && (has_napped || !is_napping)) return take_all(first);
      naps = is_napping = std::exchange(was_left_to_carrier, false) || first;
    }
    const Stopped stopped(thread);
    unblocker.park(naps ? monotonic_nanos() + kNapNanos : kForever);
  }
}

void unblock_on_carrier(Thread& thread) {
  thread.java.owes_unblocking = false;
  HandleScope scope(thread);
  const Handle<> next = scope.root(take_list());
  const Handle<> taken = scope.root(Ref<>());
  while (next) {
    taken.set(next);
    next.set(known::VirtualThread_next.get(taken));
    known::VirtualThread_next.set(taken, nullptr);
    is_listed(taken) = false;
    if (!has_default_scheduler(taken) || !upcall(thread, KnownMethod::VirtualThread_unblock, {taken}).ok()) {
      thread.exception = nullptr;
      unblock_unmounted(taken);  // This is no virtual thread now, so that wakes the unblocker.
    }
  }
}

}  // namespace ijen
