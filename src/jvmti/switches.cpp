#include "jvmti/switches.h"

#include "debugging/attention.h"
#include "jvmti/events.h"
#include "jvmti/suspension.h"
#include "jvmti/thread_data.h"
#include "library/other_programs.h"
#include "runtime/thread_view.h"
#include "runtime/virtual_threads.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

void post_about_self(jvmtiEvent event, ThreadCallback Callbacks::*which, Thread& thread) {
  post(event, which, thread, OwnThread());
}

void begin_switch(Thread& thread) {
  review_suspension(thread);
  thread.poll();
  thread.java.debug.is_switching = true;
}

// While its frames were not on top, a debugger may have begun to step this thread, or to watch some of its methods.
void end_switch(Thread& thread) {
  thread.java.debug.is_switching = false;
  if (code_is_debuggable) debugging::review_frames(thread, needs_interpreting(thread));
  review_suspension(thread);
  thread.poll();
}

// Null stands for the caller's carrier.
Error get_virtual_thread(Call& call, jthread given, jthread& out) {
  if (!call.env.can(Can::VirtualThreads)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (given == nullptr) return call.give_object(out, ThreadView::of_platform_thread(call.thread).carried());
  Error fault = kOk;
  const JavaThread carrier = call.thread_from(given, fault);
  JVMTI_TRY(fault);
  return call.with_frames(carrier, [&](const ThreadView& view) {
    return view.is_virtual() ? JVMTI_ERROR_INVALID_THREAD : call.give_object(out, view.carried());
  });
}

Error get_carrier_thread(Call& call, JavaThread target, jthread& out) {
  if (!call.env.can(Can::VirtualThreads)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (!is_virtual(target)) return JVMTI_ERROR_INVALID_THREAD;
  return call.give_object(out, known::VirtualThread_carrierThread.get(target));
}

// Each takes a thread and gives one.
template <auto function>
Error call_extension(jvmtiEnv* env, ...) {  // NOLINT(cert-dcl50-cpp): JVMTI's own signature.
  va_list arguments;
  va_start(arguments, env);
  jthread given = va_arg(arguments, jthread);
  jthread* out = va_arg(arguments, jthread*);
  va_end(arguments);
  Error (*entry)(jvmtiEnv*, jthread, jthread*) = nullptr;
  bind<function>(entry);
  return entry(env, given, out);
}

jvmtiParamInfo* parameters_of(std::initializer_list<jvmtiParamInfo> list) {
  auto* parameters = allocate_array<jvmtiParamInfo>(list.size());
  std::ranges::copy(list, parameters);
  return parameters;
}

jvmtiParamInfo thread_parameter(const char* name, jvmtiParamKind kind) {
  return {copy_of(name), kind, JVMTI_TYPE_JTHREAD, JNI_FALSE};
}

jvmtiExtensionFunctionInfo describe_function(jvmtiExtensionFunction function, const char* id, const char* purpose) {
  jvmtiExtensionFunctionInfo info{function, copy_of(id), copy_of(purpose), 2, nullptr, 0, nullptr};
  info.params = parameters_of({thread_parameter("thread", JVMTI_KIND_IN), thread_parameter("result", JVMTI_KIND_OUT)});
  give_array(info.error_count, info.errors,
             std::array{JVMTI_ERROR_MUST_POSSESS_CAPABILITY, JVMTI_ERROR_INVALID_THREAD});
  return info;
}

jvmtiExtensionEventInfo describe_event(jvmtiEvent event, const char* id, const char* purpose) {
  const jvmtiParamInfo environment{copy_of("JNI environment"), JVMTI_KIND_IN_PTR, JVMTI_TYPE_JNIENV, JNI_FALSE};
  return {event, copy_of(id), copy_of(purpose), 2,
          parameters_of({environment, thread_parameter("virtual thread", JVMTI_KIND_IN)})};
}

Error get_extension_functions(Env& /*env*/, jint& count, jvmtiExtensionFunctionInfo*& out) {
  std::vector<jvmtiExtensionFunctionInfo> functions;
  if (known::has_virtual_threads()) {
    functions = {describe_function(call_extension<get_virtual_thread>, other_programs::kGetVirtualThread,
                                   "Gives the virtual thread that a platform thread carries"),
                 describe_function(call_extension<get_carrier_thread>, other_programs::kGetCarrierThread,
                                   "Gives the platform thread that carries a virtual thread")};
  }
  return give_array(count, out, functions);
}

Error get_extension_events(Env& /*env*/, jint& count, jvmtiExtensionEventInfo*& out) {
  std::vector<jvmtiExtensionEventInfo> events;
  if (known::has_virtual_threads()) {
    events = {
        describe_event(kVirtualThreadMount, other_programs::kMountEvent, "A virtual thread has come onto a carrier"),
        describe_event(kVirtualThreadUnmount, other_programs::kUnmountEvent,
                       "A virtual thread is about to leave its carrier")};
  }
  return give_array(count, out, events);
}

// The agent enables the event as it does any other.
Error set_extension_callback(Env& env, jint event, jvmtiExtensionEvent callback) {
  if (!known::has_virtual_threads() || (event != kVirtualThreadMount && event != kVirtualThreadUnmount))
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Callbacks& callbacks = env.callbacks;
  ThreadCallback& place =
      event == kVirtualThreadMount ? callbacks.virtual_thread_mount : callbacks.virtual_thread_unmount;
  return give(place, reinterpret_cast<ThreadCallback>(reinterpret_cast<void*>(callback)));
}

}  // namespace

void observe_switches(Thread* thread) {
  if (!known::has_virtual_threads() || switches_are_observed) return;
  if (thread == nullptr) {
    switches_are_observed = true;
    return;
  }
  at_safepoint(*thread, "ChangeAgentEvents", [](std::span<Thread* const> threads) {
    switches_are_observed = true;
    for (Thread* each : threads) each->java.debug.reports_switches = true;
  });
}

void follow_switch(Thread& thread, SwitchStep step) {
  switch (step) {
    case SwitchStep::Started:
      end_switch(thread);
      post_about_self(kVirtualThreadStart, &Callbacks::virtual_thread_start, thread);
      return post_about_self(kVirtualThreadMount, &Callbacks::virtual_thread_mount, thread);
    case SwitchStep::Mounted:
      end_switch(thread);
      return post_about_self(kVirtualThreadMount, &Callbacks::virtual_thread_mount, thread);
    case SwitchStep::Unmounting:
      post_about_self(kVirtualThreadUnmount, &Callbacks::virtual_thread_unmount, thread);
      return begin_switch(thread);
    case SwitchStep::Ending:
      post_about_self(kVirtualThreadUnmount, &Callbacks::virtual_thread_unmount, thread);
      post_about_self(kVirtualThreadEnd, &Callbacks::virtual_thread_end, thread);
      begin_switch(thread);
      return free_thread_data(thread);
    case SwitchStep::Mounting:
    case SwitchStep::Hiding: return begin_switch(thread);
    case SwitchStep::Unmounted:
    case SwitchStep::Showing: return end_switch(thread);
    case SwitchStep::DeferringSuspension:
    case SwitchStep::AllowingSuspension:
      thread.poll();
      thread.java.debug.defers_suspension = step == SwitchStep::DeferringSuspension;
      review_suspension(thread);
      return thread.poll();
  }
}

void bind_extensions(Table& table) {
  bind_anywhere<get_extension_functions>(table.GetExtensionFunctions);
  bind_anywhere<get_extension_events>(table.GetExtensionEvents);
  bind_anywhere<set_extension_callback>(table.SetExtensionEventCallback);
}

}  // namespace ijen::jvmti
