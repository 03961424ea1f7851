// Who holds Java's monitors, and who waits for them.
#include "runtime/monitors.h"

#include "jvmti/frames.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

struct HeldMonitor {
  Handle<> object;
  jint depth;  // -1 for one of JNI's.
};

// The newest first, and each once.
std::vector<HeldMonitor> monitors_of(Call& call, const ThreadView& view) {
  std::vector<HeldMonitor> held;
  auto add = [&](Ref<> object, jint depth) {
    const bool is_listed =
        std::ranges::any_of(held, [&](const HeldMonitor& each) { return each.object.get() == object; });
    if (!is_listed && object != view.awaited()) held.push_back({call.root(object), depth});
  };
  jint depth = 0;
  for (const JavaFrame& frame : JavaStack(top_frame_of(view))) {
    const std::span<const LockEntry> locks = frame.locks(view.locks());
    for (size_t i = locks.size(); i-- > 0;) add(locks[i].object, depth);
    ++depth;
  }
  for (size_t i = view.locks().size(); i-- > 0;) add(view.locks()[i].object, -1);
  return held;
}

Error get_owned_monitors(Call& call, JavaThread target, jint& count, jobject*& out) {
  return call.with_frames(target, [&](const ThreadView& view) {
    std::vector<Handle<>> objects;
    for (const HeldMonitor& held : monitors_of(call, view)) objects.push_back(held.object);
    return call.give_objects(count, out, objects);
  });
}

Error get_monitor_depths(Call& call, JavaThread target, jint& count, jvmtiMonitorStackDepthInfo*& out) {
  return call.with_frames(target, [&](const ThreadView& view) {
    const std::vector<HeldMonitor> held = monitors_of(call, view);
    out = allocate_array<jvmtiMonitorStackDepthInfo>(held.size());
    for (size_t i = 0; i < held.size(); ++i) {
      out[i].stack_depth = held[i].depth;
      call.give_object(out[i].monitor, held[i].object);
    }
    return give(count, held.size());
  });
}

// Whether a thread that awaits a notification is among those that want the monitor. JDK 23 has changed that.
bool waiting_counts_as_contending() { return known::jdk_version < 23; }

Error get_contended_monitor(Call& call, JavaThread target, jobject& out) {
  return call.with_frames(target, [&](const ThreadView& view) {
    const bool contends = view.status() == JavaStatus::Blocked || waiting_counts_as_contending();
    return call.give_object(out, contends ? view.awaited() : nullptr);
  });
}

Error get_monitor_usage(Call& call, Instance object, jvmtiMonitorUsage& usage) {
  usage = {};
  std::vector<Handle<>> waiters;
  std::vector<Handle<>> awaiting_notice;
  at_safepoint(call.thread, "GetObjectMonitorUsage", [&](std::span<Thread* const> threads) {
    // The specification leaves out virtual threads.
    for (Thread* thread : threads) {
      const ThreadView view = ThreadView::of_platform_thread(*thread);
      if (view.awaited() == object.get()) {
        const bool is_blocked = view.status() == JavaStatus::Blocked;
        if (is_blocked || waiting_counts_as_contending()) waiters.push_back(call.root(view.object()));
        if (!is_blocked) awaiting_notice.push_back(call.root(view.object()));
        continue;
      }
      const auto count =
          std::ranges::count_if(view.locks(), [&](const LockEntry& entry) { return entry.object == object.get(); });
      if (count == 0) continue;
      call.give_object(usage.owner, view.object());
      usage.entry_count = static_cast<jint>(count);
    }
  });
  call.give_objects(usage.waiter_count, usage.waiters, waiters);
  return call.give_objects(usage.notify_waiter_count, usage.notify_waiters, awaiting_notice);
}

}  // namespace

void bind_monitors(Table& table) {
  bind<get_owned_monitors, Can::GetOwnedMonitors>(table.GetOwnedMonitorInfo);
  bind<get_monitor_depths, Can::GetMonitorDepths>(table.GetOwnedMonitorStackDepthInfo);
  bind<get_contended_monitor, Can::GetContendedMonitor>(table.GetCurrentContendedMonitor);
  bind<get_monitor_usage, Can::GetMonitorInfo>(table.GetObjectMonitorUsage);
}

}  // namespace ijen::jvmti
