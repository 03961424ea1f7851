#include "jdk/thread_dump.h"

#include <fmt/core.h>

#include <ctime>

#include "base/settings.h"
#include "runtime/loading/modules.h"
#include "runtime/strings.h"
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
  const std::optional<Name> source = holder.file->source_file();
  if (method.is(acc::kNative)) {
    place += "Native Method";
  } else if (source) {
    place += source->text();
    const int line = holder.file->line_number(*method.info, frame.bci());
    if (line >= 0) place += fmt::format(":{}", line);
  } else {
    place += "Unknown Source";
  }
  return fmt::format("\tat {}.{}({})\n", holder.java_name(), method.name().text(), place);
}

std::string object_line(std::string_view relation, Ref<> object) {
  if (!object) return {};
  std::string type = object->klass().java_name();
  if (object->klass().kind == ClassKind::Mirror) type += " for " + class_of_mirror(object).java_name();
  return fmt::format("\t- {} <{:#018x}> (a {})\n", relation, reinterpret_cast<uintptr_t>(object.get()), type);
}

std::string awaited_line(const Thread& thread, JavaStatus status) {
  if (status == JavaStatus::Parked || status == JavaStatus::TimedParked) {
    return object_line("parking to wait for ", known::Thread_parkBlocker.get(thread.object));
  }
  return object_line(status == JavaStatus::Blocked ? "waiting to lock" : "waiting on", thread.awaited);
}

std::string held_lines(const Thread& thread, const JavaFrame& frame) {
  std::string text;
  for (const LockEntry* entry = thread.lock_top; entry != thread.lock_base; --entry) {
    if ((entry->frame & ~LockEntry::kRecursive) == frame.id()) text += object_line("locked", entry->object);
  }
  return text;
}

std::string describe_thread(const Thread& thread) {
  const Ref<> object = thread.object;
  const Ref<> name = known::Thread_name.get(object);
  const auto status = static_cast<JavaStatus>(known::Thread_threadStatus.get(object));
  const StatusWords words = words_for(status);
  std::string text =
      fmt::format("\"{}\" #{} {}prio={} os_prio=0 tid={:#018x} nid={:#x} {}\n   java.lang.Thread.State: {}\n",
                  name ? to_utf8(name) : std::string(), known::Thread_tid.get(object),
                  thread.is_daemon ? "daemon " : "", known::Thread_priority.get(object),
                  reinterpret_cast<uintptr_t>(&thread), thread.os_id, words.activity, words.state);
  bool is_newest = true;
  for (const JavaFrame& frame : JavaStack(thread)) {
    text += frame_line(frame);
    if (std::exchange(is_newest, false)) text += awaited_line(thread, status);
    text += held_lines(thread, frame);
  }
  return text + "\n";
}

std::string local_time() {
  const time_t now = std::time(nullptr);
  tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%F %T", localtime_r(&now, &parts))};
}

}  // namespace

std::string dump_threads(Thread& thread) {
  const std::string* mode = settings.property("java.vm.info");
  std::string text = fmt::format("{}\nFull thread dump {} ({} {}):\n\n", local_time(), kVmName, kVmVersion,
                                 mode != nullptr ? *mode : std::string());
  at_safepoint(thread, [&](std::span<Thread* const> threads) {
    for (const Thread* other : threads) {
      if (other->object) text += describe_thread(*other);
    }
  });
  return text;
}

}  // namespace ijen
