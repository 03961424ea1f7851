#include "jdk/thread_dump.h"

#include <fmt/core.h>

#include <ctime>

#include "base/os.h"
#include "base/settings.h"
#include "base/virtual_memory.h"
#include "heap/reports/statistics.h"
#include "jdk/thread_traces.h"
#include "journal/deadlocks.h"
#include "loading/modules.h"
#include "object/thread_fields.h"
#include "runtime/lock_graph.h"
#include "runtime/strings.h"
#include "runtime/thread_view.h"
#include "runtime/threads.h"
#include "thread/root_table.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

struct StatusWords {
  const char* activity;
  const char* state;
};

StatusWords words_for(JavaStatus status) {
  switch (status) {
    case JavaStatus::New: return {"allocated", "NEW"};
    case JavaStatus::Terminated: return {"zombie", "TERMINATED"};
    case JavaStatus::Sleeping: return {"waiting on condition", "TIMED_WAITING (sleeping)"};
    case JavaStatus::Waiting: return {"in Object.wait()", "WAITING (on object monitor)"};
    case JavaStatus::TimedWaiting: return {"in Object.wait()", "TIMED_WAITING (on object monitor)"};
    case JavaStatus::Parked: return {"waiting on condition", "WAITING (parking)"};
    case JavaStatus::TimedParked: return {"waiting on condition", "TIMED_WAITING (parking)"};
    case JavaStatus::Blocked: return {"waiting for monitor entry", "BLOCKED (on object monitor)"};
    case JavaStatus::Runnable: break;
  }
  return {"runnable", "RUNNABLE"};
}

std::string frame_line(const JavaFrame& frame) {
  const Method& method = frame.method();
  const Class& holder = *method.holder;
  std::string place;
  if (holder.module != nullptr && holder.module->is_named()) {
    const std::string_view version = holder.module->version();
    place = fmt::format("{}{}{}/", holder.module->name(), version.empty() ? "" : "@", version);
  }
  const std::optional<Name> source = method.file().source_file();
  if (method.is(acc::kNative)) {
    place += "Native Method";
  } else if (source) {
    place += source->text();
    const int line = method.file().line_number(*method.info, shown_bci(frame));
    if (line >= 0) place += fmt::format(":{}", line);
  } else {
    place += "Unknown Source";
  }
  return fmt::format("\tat {}.{}({})\n", holder.java_name(), method.name().text(), place);
}

uintptr_t address_of(Ref<> object) { return reinterpret_cast<uintptr_t>(object.get()); }

std::string object_line(std::string_view relation, Ref<> object) {
  if (!object) return {};
  std::string type = object->klass().java_name();
  if (object->klass().kind == ClassKind::Mirror) type += " for " + class_of_mirror(object).java_name();
  return fmt::format("\t- {} <{:#018x}> (a {})\n", relation, address_of(object), type);
}

std::string awaited_line(const ThreadView& view, const Method& newest) {
  if (!view.is_on_top()) return {};
  if (const Class* initialized = view.os_thread()->java.awaited_class)
    return fmt::format("\t- waiting on the Class initialization monitor for {}\n", initialized->java_name());
  const JavaStatus status = view.status();
  if (status == JavaStatus::Parked || status == JavaStatus::TimedParked) {
    return object_line("parking to wait for ", known::Thread_parkBlocker.get(view.object()));
  }
  if (status != JavaStatus::Blocked) return object_line("waiting on", view.awaited());
  const bool has_waited = is_method(newest, KnownMethod::Object_wait) || is_method(newest, KnownMethod::Object_wait0);
  return object_line(has_waited ? "waiting to re-lock in wait()" : "waiting to lock", view.awaited());
}

std::string held_lines(const ThreadView& view, const JavaFrame& frame) {
  std::string text;
  for (const LockEntry& entry : frame.locks(view.locks())) text.insert(0, object_line("locked", entry.object));
  return text;
}

std::string name_of(const Thread& thread) {
  const Ref<> name = known::Thread_name.get(thread.java.object);
  return name ? to_utf8(name) : std::string();
}

std::string totals_of(const Thread& thread) {
  uint64_t amount = heap::allocated_bytes(thread);
  const char* unit = "BKMG";
  for (; unit[1] != 0 && amount >= 100 * KiB; ++unit) amount /= KiB;
  return fmt::format("allocated={}{} defined_classes={} ", amount, *unit, thread.java.statistics.defined_classes);
}

int64_t id_of_thread(Ref<> thread_object) { return known::Thread_tid.get(thread_object); }

std::string heading_lines(Thread& thread, bool with_totals) {
  StatusWords words = words_for(status_of(thread));
  if (thread.java.awaited_class != nullptr) words.activity = "in Object.wait()";
  std::string state = fmt::format("java.lang.Thread.State: {}", words.state);
  std::string activity = fmt::format("{} ", words.activity);
  if (const Ref<> carried = ThreadView::of_platform_thread(thread).carried()) {
    state = fmt::format("Carrying virtual thread #{}", id_of_thread(carried));
    activity.clear();
  }
  // From JDK 21 on, the OS thread's id is decimal, and comes twice.
  const bool is_decimal = known::has_virtual_threads();
  const std::string early_os_id = is_decimal ? fmt::format("[{}] ", thread.os_id) : "";
  const std::string os_id = is_decimal ? fmt::format("{}", thread.os_id) : fmt::format("{:#x}", thread.os_id);

  const int64_t cpu_micros = std::max<int64_t>(thread_cpu_nanos(thread.os_id, CpuTime::UserAndSystem), 0) / 1000;
  const int64_t age_millis = (monotonic_nanos() - thread.java.statistics.start_nanos) / 1'000'000;
  return fmt::format(
      "\"{}\" #{} {}{}prio={} os_prio=0 cpu={}.{:02}ms elapsed={}.{:02}s {}tid={:#018x} nid={} {} [{:#018x}]\n   {}\n",
      name_of(thread), id_of_thread(thread.java.object), early_os_id, thread.java.is_daemon ? "daemon " : "",
      known::thread_priority.get(thread.java.object), cpu_micros / 1000, cpu_micros % 1000 / 10, age_millis / 1000,
      age_millis % 1000 / 10, with_totals ? totals_of(thread) : "", reinterpret_cast<uintptr_t>(&thread), os_id,
      activity, align_down(reinterpret_cast<uintptr_t>(thread.anchor.frame), page_size()), state);
}

size_t count_roots(RootTable& table) {
  size_t count = 0;
  table.visit([&](StoredRef& root) { count += root ? 1 : 0; });
  return count;
}

std::string frame_lines(const ThreadView& view) {
  std::string text;
  bool is_newest = true;
  for (const JavaFrame& frame : view.frames()) {
    text += frame_line(frame);
    if (std::exchange(is_newest, false)) text += awaited_line(view, frame.method());
    text += held_lines(view, frame);
  }
  return text;
}

std::string stack_lines(const Thread& thread) {
  const ThreadView view = ThreadView::of_platform_thread(const_cast<Thread&>(thread));
  const std::optional<ThreadView> mounted = ThreadView::of(view.carried());
  if (!mounted || known::jdk_version < 25) return frame_lines(view);
  return fmt::format("{}   Mounted virtual thread #{}\n{}", frame_lines(view), id_of_thread(mounted->object()),
                     frame_lines(*mounted));
}

std::string synchronizer_lines(std::span<const Ref<>> synchronizers) {
  std::string text = "   Locked ownable synchronizers:\n";
  for (const Ref<> lock : synchronizers) {
    text += fmt::format("\t- <{:#018x}> (a {})\n", address_of(lock), lock->klass().java_name());
  }
  return text + (synchronizers.empty() ? "\t- None\n\n" : "\n");
}

std::string describe_deadlock(const LockGraph& graph, std::span<const Thread* const> cycle) {
  std::string text = "\nFound one Java-level deadlock:\n=============================\n";
  for (size_t i = 0; i < cycle.size(); ++i) {
    const Ref<> lock = graph.wait_of(*cycle[i]).lock;
    // A monitor has no record apart from its object, so one address serves for both.
    const std::string wait = status_of(*cycle[i]) == JavaStatus::Blocked
                                 ? fmt::format("to lock monitor {0:#018x} (object {0:#018x}, ", address_of(lock))
                                 : fmt::format("for ownable synchronizer {:#018x}, (", address_of(lock));
    text += fmt::format("\"{}\":\n  waiting {}a {}),\n  which is held by \"{}\"\n\n", name_of(*cycle[i]), wait,
                        lock->klass().java_name(), name_of(*cycle[(i + 1) % cycle.size()]));
  }
  text += "Java stack information for the threads listed above:\n===================================================\n";
  for (const Thread* thread : cycle) text += fmt::format("\"{}\":\n{}", name_of(*thread), stack_lines(*thread));
  return text;
}

std::string deadlock_report(std::span<Thread* const> threads) {
  const LockGraph graph(threads);
  const auto cycles = graph.deadlocks(LockKinds::MonitorsAndSynchronizers);
  if (cycles.empty()) return {};
  std::string text;
  for (const std::vector<const Thread*>& cycle : cycles) text += describe_deadlock(graph, cycle);
  return text + fmt::format("\nFound {} deadlock{}.\n\n", cycles.size(), cycles.size() == 1 ? "" : "s");
}

std::string local_time() {
  const time_t now = std::time(nullptr);
  tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%F %T", localtime_r(&now, &parts))};
}

}  // namespace

std::string describe_stack(const Thread& thread) {
  std::string text;
  for (const JavaFrame& frame : JavaStack(thread)) text += frame_line(frame);
  return text;
}

std::string dump_threads(Thread& thread, ThreadDumpDetail detail) {
  const std::string* mode = settings.property("java.vm.info");
  std::string text = fmt::format("{}\nFull thread dump {} ({} {}):\n\n", local_time(), kVmName, settings.vm_version,
                                 mode != nullptr ? *mode : std::string());
  at_safepoint(thread, "PrintThreads", [&](std::span<Thread* const> threads) {
    std::optional<OwnedSynchronizers> synchronizers;
    if (detail.synchronizers) synchronizers.emplace(threads);
    for (Thread* other : threads) {
      if (!other->java.object) continue;
      text += heading_lines(*other, detail.totals) + stack_lines(*other) + "\n";
      if (synchronizers) text += synchronizer_lines(synchronizers->of(*other));
    }
    // Analyzers take this line for the end of the threads.
    text +=
        fmt::format("JNI global refs: {}, weak refs: {}\n\n", count_roots(strong_roots()), count_roots(weak_roots()));
    text += deadlock_report(threads) + describe_initializer_deadlocks(threads);
  });
  return text;
}

}  // namespace ijen
