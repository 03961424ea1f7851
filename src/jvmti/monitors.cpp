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
std::vector<HeldMonitor> monitors_of(Call& call, const Thread& thread) {
  std::vector<HeldMonitor> held;
  auto add = [&](Ref<> object, jint depth) {
    const bool is_listed =
        std::ranges::any_of(held, [&](const HeldMonitor& each) { return each.object.get() == object; });
    if (!is_listed && object != thread.java.awaited) held.push_back({call.root(object), depth});
  };
  jint depth = 0;
  for (const JavaFrame& frame : JavaStack(thread)) {
    const std::span<const LockEntry> locks = frame.locks(thread);
    for (size_t i = locks.size(); i-- > 0;) add(locks[i].object, depth);
    ++depth;
  }
  for (const LockEntry& entry : thread.java.locks.newest_first()) add(entry.object, -1);
  return held;
}

Error get_owned_monitors(Call& call, JavaThread target, jint& count, jobject*& out) {
  return call.with_frames(target, [&](Thread& thread) {
    std::vector<Handle<>> objects;
    for (const HeldMonitor& held : monitors_of(call, thread)) objects.push_back(held.object);
    return call.give_objects(count, out, objects);
  });
}

Error get_monitor_depths(Call& call, JavaThread target, jint& count, jvmtiMonitorStackDepthInfo*& out) {
  return call.with_frames(target, [&](Thread& thread) {
    const std::vector<HeldMonitor> held = monitors_of(call, thread);
    out = allocate_array<jvmtiMonitorStackDepthInfo>(held.size());
    for (size_t i = 0; i < held.size(); ++i) {
      out[i].stack_depth = held[i].depth;
      call.give_object(out[i].monitor, held[i].object);
    }
    return give(count, held.size());
  });
}

Error get_contended_monitor(Call& call, JavaThread target, jobject& out) {
  return call.with_frames(target, [&](Thread& thread) { return call.give_object(out, thread.java.awaited); });
}

Error get_monitor_usage(Call& call, Instance object, jvmtiMonitorUsage& usage) {
  usage = {};
  std::vector<Handle<>> waiters;
  std::vector<Handle<>> awaiting_notice;
  at_safepoint(call.thread, [&](std::span<Thread* const> threads) {
    for (const Thread* thread : threads) {
      if (thread->java.awaited == object.get()) {
        waiters.push_back(call.root(thread->java.object));
        if (status_of(*thread) != JavaStatus::Blocked) awaiting_notice.push_back(waiters.back());
      } else if (holds_monitor(*thread, object)) {
        call.give_object(usage.owner, thread->java.object);
        usage.entry_count = static_cast<jint>(std::ranges::count_if(
            thread->java.locks.oldest_first(), [&](const LockEntry& entry) { return entry.object == object.get(); }));
      }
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
