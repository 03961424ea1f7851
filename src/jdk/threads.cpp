// The natives of Thread.
#include "runtime/threads.h"
#include "base/flags.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <vector>

#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/object_arrays.h"
#include "jdk/thread_traces.h"
#include "loading/load.h"
#include "object/thread_fields.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "runtime/strings.h"
#include "runtime/virtual_threads.h"
#include "thread/safepoint.h"

namespace ijen {
namespace {

Throws<> start(Thread& thread, Handle<> object) { return start_thread(thread, object); }
Ref<> current_thread(Thread& thread) { return thread.java.current; }

Throws<> sleep_nanos(Thread& thread, int64_t nanos) { return sleep_thread(thread, std::chrono::nanoseconds(nanos)); }

Throws<> sleep_millis(Thread& thread, int64_t millis) {
  constexpr int64_t kNanosPerMilli = 1'000'000, kMostMillis = INT64_MAX / kNanosPerMilli;
  return sleep_nanos(thread, std::clamp(millis, -kMostMillis, kMostMillis) * kNanosPerMilli);
}

// One exported name has had two meanings.
Throws<> sleep_in_unit_of_jdk(Thread& thread, int64_t time) {
  return known::has(KnownMethod::Thread_sleep0) ? sleep_nanos(thread, time) : sleep_millis(thread, time);
}

// The JDK takes ids from this counter with an atomic addition. The first thread has a fixed id, which is just below.
int64_t address_of_next_thread_id(Thread& /*thread*/) {
  static int64_t next_id = known::jdk_version >= 25 ? 4 : 2;
  return reinterpret_cast<int64_t>(&next_id);
}

void yield(Thread& thread) {
  const Stopped stopped(thread);
  sched_yield();
}

Throws<bool> holds_lock(Thread& thread, Handle<> object) {
  if (!object) return raise(thread, JavaError::NullPointer);
  return holds_monitor(thread, object);
}

// Linux gives all threads of an ordinary process one priority.
void set_priority(Thread& /*thread*/, Handle<> object, int32_t priority) {
  known::thread_priority.set(object, priority);
}

// Only a thread can name itself, and the first one's name is that of the process.
void set_native_name(Thread& thread, Handle<> object, Handle<> name) {
  constexpr size_t kLongestName = 15;
  if (object.get() != thread.java.object || thread.os_id == getpid()) return;
  pthread_setname_np(pthread_self(), to_utf8(name).substr(0, kLongestName).c_str());
}

Throws<Ref<>> all_threads(Thread& thread) {
  std::vector<Handle<>> alive;
  {
    const ThreadList list(&thread);
    for (const Thread* other : list.threads()) {
      if (is_alive(*other)) alive.push_back(make_handle(thread, other->java.object));
    }
  }
  return array_of(thread, KnownClass::Thread, alive);
}

// Holds up only that thread. Nothing unless it is a platform thread that is alive.
std::optional<Trace> trace_by_handshake(Thread& thread, Handle<> object) {
  const ThreadList list(&thread);
  Thread* const other = object ? thread_of_object(object) : nullptr;
  if (other == nullptr) return std::nullopt;
  Trace trace;
  list.handshake({&other, 1}, [&](Thread& held) { trace = frames_of(JavaStack::of_platform_thread(held)); });
  keep_classes(thread, trace);
  return trace;
}

// All at one moment.
std::vector<std::optional<Trace>> traces_of(Thread& thread, Handle<ObjectArray> objects) {
  if (objects->length() == 1) return {trace_by_handshake(thread, make_handle(thread, objects->at(0)))};
  std::vector<std::optional<Trace>> traces(objects->length());
  at_safepoint(thread, "ThreadDump", [&](std::span<Thread* const> /*threads*/) {
    for (int32_t i = 0; i < objects->length(); ++i) {
      const Ref<> object = objects->at(i);
      if (const Thread* other = object ? thread_of_object(object) : nullptr)
        traces[i] = trace_of(thread, JavaStack::of_platform_thread(*other));
    }
  });
  return traces;
}

// A thread that is not alive has null in place of its elements.
Throws<Ref<>> stack_traces(Thread& thread, Handle<ObjectArray> objects) {
  if (!objects) return raise(thread, JavaError::NullPointer);
  const int32_t count = objects->length();
  if (count == 0) return raise(thread, JavaError::IllegalArgument);
  const std::vector<std::optional<Trace>> traces = traces_of(thread, objects);

  Class* element = TRY(known_class(thread, KnownClass::StackTraceElement));
  Class* row = TRY(array_class_of(thread, *element));
  const Handle<ObjectArray> all = make_handle(thread, TRY(new_object_array(thread, *row, count)));
  for (int32_t i = 0; i < count; ++i) {
    if (!traces[i]) continue;
    const Ref<> elements = TRY(elements_of(thread, *traces[i]));
    all->store(i, elements);
  }
  return all.get();
}

// Null if the thread is not on any OS thread: it has ended, or it is virtual and not mounted.
Throws<Ref<>> stack_trace_of_one(Thread& thread, Handle<> object) {
  std::optional<Trace> trace = trace_by_handshake(thread, object);
  // A virtual thread may change its carrier at any moment, unless all are stopped.
  if (!trace && known::VirtualThread_carrierThread.get_if_in(object)) {
    at_safepoint(thread, "ThreadDump", [&](std::span<Thread* const> /*threads*/) {
      if (const Thread* carrier = carrier_of(object)) trace = trace_of(thread, JavaStack(*carrier));
    });
  }
  if (!trace) return nullptr;
  std::erase_if(*trace, [](RecordedFrame frame) { return is_hidden_frame(frame.method()); });
  if (flags.MaxJavaStackTraceDepth > 0) trace->resize(std::min<size_t>(trace->size(), flags.MaxJavaStackTraceDepth));
  return elements_of(thread, *trace);
}

constexpr BuiltinRow kThreadNatives[] = {
    builtin<KnownMethod::Thread_registerNatives, no_effect>,
    builtin<KnownMethod::Thread_currentThread, current_thread>,
    builtin<KnownMethod::Thread_start0, start>,
    builtin<KnownMethod::Thread_yield, yield>,
    builtin<KnownMethod::Thread_yield0, yield>,
    builtin<KnownMethod::Thread_sleep, sleep_millis>,
    builtin<KnownMethod::Thread_sleep0, sleep_nanos>,
    builtin<KnownMethod::Thread_sleepNanos0, sleep_nanos>,
    builtin<KnownMethod::Thread_getNextThreadIdOffset, address_of_next_thread_id>,
    builtin<KnownMethod::Thread_getStackTrace0, stack_trace_of_one>,
    builtin<KnownMethod::Thread_interrupt0, interrupt_thread>,
    builtin<KnownMethod::Thread_clearInterruptEvent, no_effect>,
    builtin<KnownMethod::Thread_holdsLock, holds_lock>,
    builtin<KnownMethod::Thread_setPriority0, set_priority>,
    builtin<KnownMethod::Thread_setNativeName, set_native_name>,
    builtin<KnownMethod::Thread_getThreads, all_threads>,
    builtin<KnownMethod::Thread_dumpThreads, stack_traces>,
    builtin<KnownMethod::Thread_stop0, stop_thread>,
    builtin<KnownMethod::Thread_suspend0, suspend_thread>,
    builtin<KnownMethod::Thread_resume0, resume_thread>,
};

}  // namespace

BuiltinTable thread_natives() { return kThreadNatives; }

EXPORT_STATIC(JVM_CurrentThread, current_thread, 0)
EXPORT_STATIC(JVM_Yield, yield, 0)
EXPORT_STATIC(JVM_Sleep, sleep_in_unit_of_jdk, 1)
EXPORT_STATIC(JVM_SleepNanos, sleep_nanos, 1)
EXPORT_STATIC(JVM_GetNextThreadIdOffset, address_of_next_thread_id, 0)
EXPORT(JVM_GetStackTrace, stack_trace_of_one, 1)
EXPORT_STATIC(JVM_HoldsLock, holds_lock, 1)
EXPORT_STATIC(JVM_GetAllThreads, all_threads, 0)
EXPORT_STATIC(JVM_DumpThreads, stack_traces, 1)
EXPORT(JVM_StartThread, start, 1)
EXPORT(JVM_Interrupt, interrupt_thread, 1)
EXPORT(JVM_SetThreadPriority, set_priority, 2)
EXPORT(JVM_SetNativeThreadName, set_native_name, 2)
EXPORT(JVM_StopThread, stop_thread, 2)
EXPORT(JVM_SuspendThread, suspend_thread, 1)
EXPORT(JVM_ResumeThread, resume_thread, 1)

}  // namespace ijen
