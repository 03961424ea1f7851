#include "runtime/virtual_threads.h"

#include <atomic>

#include "object/known.h"
#include "runtime/threads.h"
#include "thread/continuation_entry.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

using enum VirtualThreadState;

std::atomic_ref<int32_t> state_word(Ref<> virtual_thread) {
  return std::atomic_ref(*known::VirtualThread_state.address(virtual_thread));
}

}  // namespace

VirtualThreadState state_of_virtual_thread(Ref<> virtual_thread) {
  return VirtualThreadState{state_word(virtual_thread).load()};
}

JavaStatus status_of_unmounted(Ref<> virtual_thread) {
  constexpr int32_t kIsBeingWalked = 0x100;
  const int32_t state = state_word(virtual_thread).load() & ~kIsBeingWalked;
  switch (VirtualThreadState{state}) {
    case New: return JavaStatus::New;
    case Terminated: return JavaStatus::Terminated;
    case Blocking:
    case Blocked: return JavaStatus::Blocked;
    case InWait: return JavaStatus::Waiting;
    case InTimedWait: return JavaStatus::TimedWaiting;
    default: break;
  }
  if (state == known::VirtualThread_PARKED.get_static()) return JavaStatus::Parked;
  return state == known::VirtualThread_TIMED_PARKED.get_static() ? JavaStatus::TimedParked : JavaStatus::Runnable;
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

}  // namespace ijen
