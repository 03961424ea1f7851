#include "jdk/thread_snapshot.h"

#include "jdk/object_arrays.h"
#include "jdk/thread_traces.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/thread_view.h"
#include "thread/safepoint.h"

namespace ijen {
namespace {

// The ordinals of ThreadSnapshot.BlockerLockType.
enum class Blocker : int32_t { Parked, Entering, Waiting };

struct HeldAtDepth {
  Handle<> object;
  int32_t depth;
};

// Its handles belong to the thread that asks.
struct ThreadFacts {
  JavaStatus status;
  Handle<> carrier;
  Blocker blocker_type;
  Handle<> blocker;
  Trace trace = {};
  std::vector<HeldAtDepth> locks = {};
};

Blocker blocker_type_of(const ThreadView& view) {
  if (!view.awaited()) return Blocker::Parked;
  return view.status() == JavaStatus::Blocked ? Blocker::Entering : Blocker::Waiting;
}

ThreadFacts facts_of(Thread& self, const ThreadView& view) {
  constexpr int32_t kInNoFrame = -1;
  const bool is_mounted = view.is_virtual() && view.os_thread() != nullptr;
  const Ref<> blocker = view.awaited() ? view.awaited() : known::Thread_parkBlocker.get(view.object());
  ThreadFacts facts{view.status(), make_handle(self, is_mounted ? view.os_thread()->java.object : nullptr),
                    blocker_type_of(view), make_handle(self, blocker)};

  facts.trace = trace_of(self, view.frames());
  std::erase_if(facts.trace, [](RecordedFrame frame) { return is_hidden_frame(frame.method()); });
  int32_t depth = 0;
  for (const JavaFrame& frame : view.frames()) {
    if (is_hidden_frame(frame.method())) continue;
    for (const LockEntry& lock : frame.locks(view.locks()))
      facts.locks.push_back({make_handle(self, lock.object), depth});
    ++depth;
  }
  for (const LockEntry& lock : view.locks()) {
    if (lock.frame_id() == LockEntry::kNoFrame) facts.locks.push_back({make_handle(self, lock.object), kInNoFrame});
  }
  return facts;
}

Throws<Ref<>> new_thread_lock(Thread& thread, const HeldAtDepth& held) {
  const Ref<> lock = TRY(new_instance(thread, KnownClass::ThreadLock));
  known::ThreadLock_depth.set(lock, held.depth);
  known::ThreadLock_obj.set(lock, held.object);
  return lock;
}

}  // namespace

Throws<Ref<>> snapshot_of_thread(Thread& thread, Handle<> thread_object) {
  std::optional<ThreadFacts> facts;
  at_safepoint(thread, "ThreadSnapshot", [&](std::span<Thread* const> /*threads*/) {
    if (const std::optional<ThreadView> view = ThreadView::of(thread_object)) facts = facts_of(thread, *view);
  });
  if (!facts) return nullptr;

  const Handle<> snapshot = make_handle(thread, TRY(new_instance(thread, KnownClass::ThreadSnapshot)));
  known::ThreadSnapshot_name.set(snapshot, known::Thread_name.get(thread_object));
  known::ThreadSnapshot_threadStatus.set(snapshot, static_cast<int32_t>(facts->status));
  known::ThreadSnapshot_carrierThread.set(snapshot, facts->carrier);
  known::ThreadSnapshot_blockerTypeOrdinal.set(snapshot, static_cast<int32_t>(facts->blocker_type));
  known::ThreadSnapshot_blockerObject.set(snapshot, facts->blocker);
  const Handle<ObjectArray> elements = make_handle(thread, TRY(elements_of(thread, facts->trace)));
  TRY(upcall(thread, KnownMethod::StackTraceElement_of, {elements}));  // It decides how each is printed.
  known::ThreadSnapshot_stackTrace.set(snapshot, elements.get());
  TRY(store_result(snapshot, known::ThreadSnapshot_locks,
                   build_array(thread, KnownClass::ThreadLock, facts->locks.size(),
                               [&](size_t i) { return new_thread_lock(thread, facts->locks[i]); })));
  return snapshot.get();
}

}  // namespace ijen
