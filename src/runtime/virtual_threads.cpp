#include "runtime/virtual_threads.h"

#include <atomic>

#include "base/futex.h"
#include "base/mutex.h"
#include "object/known.h"
#include "runtime/threads.h"
#include "thread/continuation_entry.h"
#include "thread/root_table.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

using enum VirtualThreadState;

Mutex<LockRank::Sleepers> unblocking_mutex;
constinit Parker unblocker;

StoredRef& first_to_unblock() {
  static StoredRef* const root = strong_roots().add(nullptr);
  return *root;
}

std::atomic_ref<int32_t> state_word(Ref<> virtual_thread) {
  return std::atomic_ref(*known::VirtualThread_state.address(virtual_thread));
}

}  // namespace

VirtualThreadState state_of_virtual_thread(Ref<> virtual_thread) {
  return VirtualThreadState{state_word(virtual_thread).load()};
}

void set_state(Ref<> virtual_thread, VirtualThreadState state) {
  state_word(virtual_thread).store(static_cast<int32_t>(state), std::memory_order_release);
}

Thread* carrier_of(Ref<> thread_object) {
  const Ref<> carrier_object = known::VirtualThread_carrierThread.get_if_in(thread_object);
  Thread* carrier = carrier_object ? thread_of_object(carrier_object) : nullptr;
  const ContinuationEntry* entry = carrier != nullptr ? entry_of_virtual_thread(*carrier) : nullptr;
  return entry != nullptr && entry->continuation() == known::VirtualThread_cont.get(thread_object) ? carrier : nullptr;
}

// The JDK writes the state and then reads `notified`, and we do the reverse. So one of us moves the thread on.
void notify_unmounted(Ref<> virtual_thread) {
  std::atomic_ref(*known::VirtualThread_notified.address(virtual_thread)).store(true);
  int32_t seen = state_word(virtual_thread).load();
  if (VirtualThreadState{seen} == InWait || VirtualThreadState{seen} == InTimedWait)
    state_word(virtual_thread).compare_exchange_strong(seen, static_cast<int32_t>(Blocked));
}

void unblock_unmounted(Ref<> virtual_thread) {
  // If it is still on the list from an earlier time, that wakes it.
  if (std::atomic_ref(*known::VirtualThread_onWaitingList.address(virtual_thread)).exchange(true)) return;
  StoredRef& first = first_to_unblock();
  {
    const Locked locked(unblocking_mutex);
    known::VirtualThread_next.set(virtual_thread, first);
    first = virtual_thread;
  }
  unblocker.unpark();
}

Ref<> take_threads_to_unblock(Thread& thread) {
  StoredRef& first = first_to_unblock();
  for (;;) {
    if (const Locked locked(unblocking_mutex); first) return std::exchange(first, nullptr);
    const Stopped stopped(thread);
    unblocker.park();
  }
}

}  // namespace ijen
