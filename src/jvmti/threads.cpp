// Threads: their states, interruption, storage and clocks.
#include "runtime/threads.h"

#include "base/mutex.h"
#include "base/os.h"
#include "classfile/bytecodes.h"
#include "jvmti/events.h"
#include "jvmti/frames.h"
#include "jvmti/suspension.h"
#include "jvmti/thread_data.h"
#include "object/thread_fields.h"
#include "runtime/calls.h"
#include "runtime/strings.h"
#include "runtime/virtual_threads.h"
#include "thread/root_table.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

const Thread* os_thread_of(Ref<> thread_object) {
  return is_virtual(thread_object) ? carrier_of(thread_object) : thread_of_object(thread_object);
}

// A downcall of the foreign linker has no frame of its own.
bool calls_native_code(const JavaFrame& frame) {
  const Method& method = frame.method();
  if (method.is(acc::kNative)) return true;
  const Instruction instruction(method.code().data(), frame.bci());
  return instruction.op() == Op::invokestatic &&
         method.file().member(instruction.pool_index()).name == known::name_of(KnownMethod::MethodHandle_linkToNative);
}

// Of a stopped thread. It may also be in the VM, where it waits for a class or compiles a method.
bool has_left_the_vm(const Thread& thread) {
  const JavaFrame newest(thread.anchor);
  const AgentThread* agents = thread.java.debug.agents;
  return !newest || calls_native_code(newest) || (agents != nullptr && agents->callback_depth != 0);
}

// It takes any stopped thread that is runnable to be in native code, and so needs no safepoint for a platform thread.
// The JDK's Thread.threadStatus is made of the same bits.
jint rough_state_of(Ref<> thread_object) {
  if (!thread_object) return JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_RUNNABLE;
  const bool is_a_virtual_one = is_virtual(thread_object);
  const Thread* thread = os_thread_of(thread_object);
  jint status = known::thread_status.get(thread_object);
  if (is_a_virtual_one)
    status = static_cast<jint>(thread != nullptr ? status_of(*thread) : status_of_unmounted(thread_object));
  if ((status & JVMTI_THREAD_STATE_ALIVE) == 0) return status;

  const jint suspension = is_suspended(thread_object) ? JVMTI_THREAD_STATE_SUSPENDED : 0;
  // A carrier waits for its virtual thread to leave, and its interrupt is only a copy of that thread's.
  if (thread != nullptr && thread->java.current != thread_object && !is_a_virtual_one)
    return JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_WAITING | JVMTI_THREAD_STATE_WAITING_INDEFINITELY | suspension;
  const bool is_in_native =
      (status & JVMTI_THREAD_STATE_RUNNABLE) != 0 && thread != nullptr && !thread->is_running() && !thread->is_held();
  return status | suspension | (is_in_native ? JVMTI_THREAD_STATE_IN_NATIVE : 0) |
         (known::Thread_interrupted.get(thread_object) ? JVMTI_THREAD_STATE_INTERRUPTED : 0);
}

Error get_thread_state(Call& call, JavaThread target, jint& state) {
  if (!is_virtual(target) || call.is_own(target)) {
    const ThreadList list(&call.thread);
    state = rough_state_of(target);
    if ((state & JVMTI_THREAD_STATE_IN_NATIVE) == 0) return kOk;
  }
  at_safepoint(call.thread, "GetThreadState",
               [&](std::span<Thread* const> /*threads*/) { state = state_of_thread(target); });
  return kOk;
}

Error get_current_thread(Call& call, jthread& out) { return call.give_object(out, call.thread.java.current); }

Error get_all_threads(Call& call, jint& count, jthread*& out) {
  std::vector<Handle<>> objects;
  const ThreadList list(&call.thread);
  for (const Thread* thread : list.threads()) {
    if (is_alive(*thread)) objects.push_back(call.root(thread->java.object));
  }
  return call.give_objects(count, out, objects);
}

Error get_thread_info(Call& call, JavaThread target, jvmtiThreadInfo& info) {
  if (!target) return JVMTI_ERROR_INVALID_THREAD;
  const Ref<> name = known::Thread_name.get(target);
  info.name = copy_of(name ? to_utf8(name) : "");
  info.priority = known::thread_priority.get(target);
  info.is_daemon = known::thread_daemon.get(target) ? JNI_TRUE : JNI_FALSE;
  call.give_object(info.thread_group, known::thread_group.get(target));
  if (is_virtual(target)) {
    const bool has_ended = status_of_unmounted(target) == JavaStatus::Terminated;
    info.priority = JVMTI_THREAD_NORM_PRIORITY;
    info.is_daemon = JNI_TRUE;
    call.give_object(info.thread_group, has_ended ? nullptr : known::ThreadConstants_VTHREAD_GROUP.get_static());
  }
  return call.give_object(info.context_class_loader, known::Thread_contextClassLoader.get(target));
}

Error check_alive(Call& call, JavaThread target) {
  return call.while_alive(target, [] { return kOk; });
}

Error stop_target(Call& call, JavaThread target, Instance exception) {
  if (!is_instance(exception, KnownClass::Throwable)) return JVMTI_ERROR_INVALID_OBJECT;
  auto send_to = [&](Thread& thread) {
    thread.java.async_exception = exception;
    thread.request(Thread::kAsyncException);
    return kOk;
  };
  if (call.is_own(target)) return send_to(call.thread);
  if (is_virtual(target)) {
    return call.with_world(target, [&](const ThreadView& view) {
      if (!is_suspended(target)) return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
      return can_change_top_frame(view) ? send_to(*view.os_thread()) : JVMTI_ERROR_OPAQUE_FRAME;
    });
  }
  JVMTI_TRY(check_alive(call, target));
  return stop_thread(call.thread, target, exception).ok() ? kOk : JVMTI_ERROR_INTERNAL;
}

Error interrupt_target(Call& call, JavaThread target) {
  JVMTI_TRY(check_alive(call, target));
  if (is_virtual(target))
    return upcall(call.thread, KnownMethod::Thread_interrupt, {target}).ok() ? kOk : JVMTI_ERROR_INTERNAL;
  known::Thread_interrupted.set(target, true);
  interrupt_thread(call.thread, target);
  return kOk;
}

// A thread that has been started, and has yet to take what it is to run.
struct AgentStart {
  StoredRef* object;
  Env* env;
  jvmtiStartFunction function;
  const void* argument;
};

constinit Mutex<LockRank::AgentTables> start_mutex;
std::vector<AgentStart>& agent_starts() {
  static auto* const starts = new std::vector<AgentStart>;
  return *starts;
}

AgentStart take_start(Ref<> object) {
  const Locked locked(start_mutex);
  const auto found = std::ranges::find_if(
      agent_starts(), [&](const AgentStart& start) { return barrier::load(start.object) == object; });
  const AgentStart start = *found;
  agent_starts().erase(found);
  strong_roots().remove(start.object);
  return start;
}

void run_agent_function(Thread& thread) {
  const AgentStart start = take_start(thread.java.object);
  const Callback callback(thread);
  const Stopped stopped(thread);
  start.function(start.env, env_of(thread), const_cast<void*>(start.argument));
}

Error run_agent_thread(Call& call, JavaThread target, jvmtiStartFunction function, const void* argument,
                       jint priority) {
  if (function == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (priority < JVMTI_THREAD_MIN_PRIORITY || priority > JVMTI_THREAD_MAX_PRIORITY) return JVMTI_ERROR_INVALID_PRIORITY;
  if (is_virtual(target)) return kErrorUnsupportedOperation;
  if (!target || known::thread_status.get(target) != static_cast<int32_t>(JavaStatus::New))
    return JVMTI_ERROR_INVALID_THREAD;
  known::thread_daemon.set(target, true);
  known::thread_priority.set(target, priority);
  {
    const Locked locked(start_mutex);
    agent_starts().push_back({strong_roots().add(target), &call.env, function, argument});
  }
  if (start_thread(call.thread, target, run_agent_function).ok()) return kOk;
  take_start(target);
  return JVMTI_ERROR_OUT_OF_MEMORY;
}

Error get_thread_storage(Call& call, JavaThread target, void*& data) {
  return call.while_alive(target, [&] {
    const ThreadEnv* own = find_thread_env(target, call.env);
    return give(data, own != nullptr ? const_cast<void*>(own->storage.load()) : nullptr);
  });
}

Error set_thread_storage(Call& call, JavaThread target, const void* data) {
  return call.while_alive(target, [&] {
    thread_env(target, call.env).storage = data;
    return kOk;
  });
}

Error get_cpu_time(Call& call, JavaThread target, jlong& nanos) {
  if (is_virtual(target)) return kErrorUnsupportedOperation;
  return call.while_alive(target, [&] {
    return give(nanos, std::max<int64_t>(thread_cpu_nanos(thread_of_object(target)->os_id, CpuTime::UserAndSystem), 0));
  });
}

Error get_own_cpu_time(Env& /*env*/, jlong& nanos) {
  const Thread* own = Thread::current();
  if (own != nullptr && entry_of_virtual_thread(*own) != nullptr) return kErrorUnsupportedOperation;
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return give(nanos, time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

template <jvmtiTimerKind kind>
Error get_timer_info(Env& /*env*/, jvmtiTimerInfo& info) {
  return give(info, jvmtiTimerInfo{-1, JNI_FALSE, JNI_FALSE, kind, 0, 0});
}

Error get_time(Env& /*env*/, jlong& nanos) { return give(nanos, monotonic_nanos()); }

}  // namespace

jint state_of_thread(Ref<> thread_object) {
  const jint state = rough_state_of(thread_object);
  const bool is_in_vm = (state & JVMTI_THREAD_STATE_IN_NATIVE) != 0 && !has_left_the_vm(*os_thread_of(thread_object));
  return is_in_vm ? state & ~JVMTI_THREAD_STATE_IN_NATIVE : state;
}

void bind_threads(Table& table) {
  bind<get_thread_state>(table.GetThreadState);
  bind<get_current_thread>(table.GetCurrentThread);
  bind<get_all_threads>(table.GetAllThreads);
  bind<get_thread_info>(table.GetThreadInfo);
  bind<stop_target, Can::SignalThread>(table.StopThread);
  bind<interrupt_target, Can::SignalThread>(table.InterruptThread);
  bind<run_agent_thread>(table.RunAgentThread);
  bind<get_thread_storage>(table.GetThreadLocalStorage);
  bind<set_thread_storage>(table.SetThreadLocalStorage);
  bind<get_cpu_time, Can::GetThreadCpuTime>(table.GetThreadCpuTime);
  bind_anywhere<get_own_cpu_time, Can::GetCurrentThreadCpuTime>(table.GetCurrentThreadCpuTime);
  bind_anywhere<get_timer_info<JVMTI_TIMER_TOTAL_CPU>, Can::GetThreadCpuTime>(table.GetThreadCpuTimerInfo);
  bind_anywhere<get_timer_info<JVMTI_TIMER_TOTAL_CPU>, Can::GetCurrentThreadCpuTime>(
      table.GetCurrentThreadCpuTimerInfo);
  bind_anywhere<get_timer_info<JVMTI_TIMER_ELAPSED>>(table.GetTimerInfo);
  bind_anywhere<get_time>(table.GetTime);
}

}  // namespace ijen::jvmti
