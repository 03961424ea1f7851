// The table's functions for ThreadInfo and deadlocks. All threads are looked at in one safepoint, and the Java objects
// are made after it.
#include "jdk/object_arrays.h"
#include "jdk/thread_traces.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/lock_graph.h"
#include "runtime/thread_view.h"
#include "runtime/threads.h"
#include "service/arrays.h"
#include "service/clock.h"
#include "service/table.h"
#include "service/thread_ids.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

namespace ijen::service {
namespace {

// Beside the JavaStatus in a ThreadInfo's state.
constexpr int32_t kSuspended = 0x10'0000, kInNative = 0x40'0000;
constexpr int32_t kInNoFrame = -1;
constexpr int64_t kNotTimed = -1;

struct Detail {
  int32_t max_depth;  // Negative for no limit.
  bool monitors = false;
  bool synchronizers = false;
};

// Its handles belong to the thread that asks.
struct Snapshot {
  Handle<> object;  // Null for a thread that is not alive.
  int32_t state = 0;
  Handle<> lock;
  Handle<> lock_owner;
  int64_t blocked_count = 0;
  int64_t blocked_millis = kNotTimed;
  int64_t waited_count = 0;
  int64_t waited_millis = kNotTimed;
  Trace trace;
  std::vector<Handle<>> monitors;
  std::vector<int32_t> monitor_depths;
  std::vector<Handle<>> synchronizers;
};

// Built-in natives, such as Thread.sleep, are the VM's own code and have no JNI function.
bool is_in_jni_method(const Thread& thread) {
  const JavaFrame newest(thread.anchor);
  const MethodExtras* extras = newest ? newest.method().extras_if_any.get() : nullptr;
  return extras != nullptr && extras->jni_function.load() != nullptr;
}

int32_t state_of(const Thread& self, const ThreadView& view) {
  const Thread& other = *view.os_thread();
  const bool is_in_native = &other != &self && view.status() == JavaStatus::Runnable && is_in_jni_method(other);
  return static_cast<int32_t>(view.status()) | (other.java.is_suspended ? kSuspended : 0) |
         (is_in_native ? kInNative : 0);
}

// The lock stack is in the order of the frames, with those of JNI at the bottom. Monitors that belong to frames beyond
// the trace are left out.
void add_monitors(Thread& self, const ThreadView& view, Snapshot& snapshot) {
  JavaFrame frame = view.newest();
  int32_t depth = 0;
  for (size_t i = view.locks().size(); i-- > 0;) {
    const LockEntry& entry = view.locks()[i];
    const uint32_t holder = entry.frame_id();
    const bool is_in_frame = holder != LockEntry::kNoFrame;
    auto holds_it = [&] {
      return frame.id() == holder && !frame.locks(view.locks()).empty() && frame.locks(view.locks()).data() <= &entry;
    };
    for (; is_in_frame && frame && !holds_it(); frame = frame.caller()) ++depth;
    if (entry.object == view.awaited() || (is_in_frame && static_cast<size_t>(depth) >= snapshot.trace.size()))
      continue;
    snapshot.monitors.push_back(make_handle(self, entry.object));
    snapshot.monitor_depths.push_back(is_in_frame ? depth : kInNoFrame);
  }
}

Snapshot snapshot_of(Thread& self, Thread& other, const LockGraph& graph, Detail detail) {
  const ThreadView view = ThreadView::of_platform_thread(other);
  Snapshot snapshot;
  snapshot.object = make_handle(self, other.java.object);
  snapshot.state = state_of(self, view);
  const LockWait wait = view.carried() ? LockWait{view.carried(), view.carried()} : graph.wait_of(other);
  snapshot.lock = make_handle(self, wait.lock);
  snapshot.lock_owner = make_handle(self, wait.owner);
  snapshot.blocked_count = static_cast<int64_t>(other.java.statistics.blocked_count);
  snapshot.waited_count = static_cast<int64_t>(other.java.statistics.waited_count);
  if (contention_is_timed) {
    const ContentionTimes times = contention_times_of(other);
    snapshot.blocked_millis = to_millis(times.blocked);
    snapshot.waited_millis = to_millis(times.waited);
  }
  snapshot.trace = trace_of(self, view.frames(), detail.max_depth < 0 ? SIZE_MAX : detail.max_depth);
  if (detail.monitors) add_monitors(self, view, snapshot);
  return snapshot;
}

// Null ids ask for every thread.
std::vector<Snapshot> take_snapshots(Thread& thread, Handle<LongArray> ids, Detail detail) {
  std::vector<Snapshot> snapshots;
  at_safepoint(thread, "ThreadDump", [&](std::span<Thread* const> threads) {
    std::vector<Thread*> chosen(threads.begin(), threads.end());
    if (ids) {
      chosen = find_threads(thread, threads, ids->elements());
    } else {
      std::erase_if(chosen, [](const Thread* other) { return !is_alive(*other); });
    }
    const LockGraph graph(threads);
    std::optional<OwnedSynchronizers> owned;
    if (detail.synchronizers) owned.emplace(threads);
    for (Thread* other : chosen) {
      snapshots.push_back(other != nullptr ? snapshot_of(thread, *other, graph, detail) : Snapshot());
      if (other == nullptr || !owned) continue;
      for (const Ref<> lock : owned->of(*other)) snapshots.back().synchronizers.push_back(make_handle(thread, lock));
    }
  });
  return snapshots;
}

Throws<Ref<>> new_thread_info(Thread& thread, const Snapshot& snapshot) {
  if (!snapshot.object) return nullptr;
  HandleScope scope(thread);
  const Handle<> elements = scope.root(TRY(elements_of(thread, snapshot.trace)));
  const Handle<> monitors = scope.root(TRY(array_of(thread, KnownClass::Object, snapshot.monitors)));
  const Handle<> synchronizers = scope.root(TRY(array_of(thread, KnownClass::Object, snapshot.synchronizers)));
  const auto monitor_count = static_cast<int32_t>(snapshot.monitors.size());
  const auto depths = scope.root(TRY(new_primitive_array(thread, BasicType::Int, monitor_count)).as<IntArray>());
  std::copy(snapshot.monitor_depths.begin(), snapshot.monitor_depths.end(), depths->data());
  return upcall_constructor(thread, KnownMethod::ThreadInfo_new,
                            {snapshot.object, snapshot.state, snapshot.lock, snapshot.lock_owner,
                             snapshot.blocked_count, snapshot.blocked_millis, snapshot.waited_count,
                             snapshot.waited_millis, elements, monitors, depths, synchronizers});
}

Throws<> store_infos(Thread& thread, Handle<ObjectArray> infos, const std::vector<Snapshot>& snapshots) {
  for (size_t i = 0; i < snapshots.size(); ++i) {
    const Ref<> info = TRY(new_thread_info(thread, snapshots[i]));
    infos->store(i, info);
  }
  return {};
}

Throws<int32_t> describe_threads(Thread& thread, Handle<LongArray> ids, int32_t max_depth, Handle<ObjectArray> infos) {
  if (!ids || !infos) return raise(thread, JavaError::NullPointer);
  if (ids->length() != infos->length()) return raise(thread, JavaError::IllegalArgument);
  TRY(store_infos(thread, infos, take_snapshots(thread, ids, {max_depth})));
  return 0;
}

Throws<Ref<>> describe_threads_and_locks(Thread& thread, Handle<LongArray> ids, bool monitors, bool synchronizers,
                                         int32_t max_depth) {
  const std::vector<Snapshot> snapshots = take_snapshots(thread, ids, {max_depth, monitors, synchronizers});
  const Handle<ObjectArray> infos = TRY(new_rooted_array(thread, KnownClass::ThreadInfo, snapshots.size()));
  TRY(store_infos(thread, infos, snapshots));
  return infos.get();
}

// A Thread[], or null if there are none.
Throws<Ref<>> deadlocked_threads(Thread& thread, bool only_monitors) {
  std::vector<Handle<>> deadlocked;
  at_safepoint(thread, "FindDeadlocks", [&](std::span<Thread* const> threads) {
    const LockKinds kinds = only_monitors ? LockKinds::Monitors : LockKinds::MonitorsAndSynchronizers;
    for (const std::vector<const Thread*>& cycle : LockGraph(threads).deadlocks(kinds)) {
      for (const Thread* member : cycle) deadlocked.push_back(make_handle(thread, member->java.object));
    }
  });
  if (deadlocked.empty()) return nullptr;
  return array_of(thread, KnownClass::Thread, deadlocked);
}

Throws<Ref<>> monitor_deadlocked_threads(Thread& thread) { return deadlocked_threads(thread, true); }

}  // namespace

void add_thread_info_functions(ManagementTable& table) {
  table.set<describe_threads>(Entry::GetThreadInfo);
  table.set<describe_threads_and_locks>(Entry::DumpThreads);
  table.set<deadlocked_threads>(Entry::FindDeadlockedThreads);
  table.set<monitor_deadlocked_threads>(Entry::FindMonitorDeadlockedThreads);
}

}  // namespace ijen::service
