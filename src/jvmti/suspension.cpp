#include "jvmti/suspension.h"

#include <chrono>
#include <thread>

#include "base/os.h"
#include "jvmti/thread_data.h"
#include "runtime/thread_view.h"
#include "runtime/threads.h"
#include "runtime/virtual_threads.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

// What the last call that was for all virtual threads has made of them, also of those that start later.
constinit bool all_are_suspended = false;
constinit uint64_t suspension_epoch = 1;

void set_suspended(Ref<> thread_object, bool suspends) {
  if (!is_virtual(thread_object)) {
    thread_of_object(thread_object)->java.is_suspended = suspends;
    return;
  }
  ThreadData& data = thread_data(thread_object);
  data.is_suspended = suspends;
  data.suspension_epoch = suspension_epoch;
}

Error change_suspension(JavaThread target, bool suspends) {
  if (!ThreadView::of(target)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (is_suspended(target) == suspends)
    return suspends ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  set_suspended(target, suspends);
  return kOk;
}

// The virtual thread that a carrier is about to mount, or else the current one.
Ref<> next_to_run_on(const Thread& thread) {
  const JavaFrame newest(thread.anchor);
  const bool mounts = newest && is_method(newest.method(), KnownMethod::VirtualThread_notifyJvmtiMount);
  return mounts ? newest.local(FrameSlot{0}).ref() : Ref<>(thread.java.current);
}

// One that sleeps in a switch may be waiting for a thread that is suspended.
bool will_end_switch(const Thread* thread) {
  return thread->java.debug.is_switching && status_of(*thread) == JavaStatus::Runnable;
}

// An agent expects the frames and the carrier of a thread that it has suspended to stay as they are.
void await_switches(Thread& caller, std::vector<Thread*> switching) {
  constexpr int64_t kMostMillis = 1000;  // A switch may load a class, and so call an agent that waits for the caller.
  const int64_t deadline = deadline_after_millis(kMostMillis);
  while (!switching.empty() && monotonic_nanos() < deadline) {
    {
      const Stopped stopped(caller);
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    at_safepoint(caller, "ThreadSuspend", [&](std::span<Thread* const> threads) {
      std::erase_if(switching,
                    [&](Thread* each) { return std::ranges::count(threads, each) == 0 || !will_end_switch(each); });
    });
  }
}

void change_at_safepoint(Call& call, bool suspends, FunctionRef<void()> change) {
  std::vector<Thread*> switching;
  at_safepoint(call.thread, "ThreadSuspend", [&](std::span<Thread* const> threads) {
    change();
    for (Thread* thread : threads) {
      review_suspension(*thread);
      if (suspends && thread != &call.thread && will_end_switch(thread)) switching.push_back(thread);
    }
  });
  await_switches(call.thread, std::move(switching));
  call.thread.poll();  // It may be among them.
}

template <bool suspends>
Error change_suspensions(Call& call, jint count, const jthread& first, Error& first_result) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  change_at_safepoint(call, suspends, [&] {
    for (jint i = 0; i < count; ++i) {
      Error& result = (&first_result)[i] = kOk;
      const JavaThread target = call.thread_from((&first)[i], result);
      if (result == kOk) result = change_suspension(target, suspends);
    }
  });
  return kOk;
}

template <bool suspends>
Error change_one_suspension(Call& call, jthread target) {
  Error result = kOk;
  change_suspensions<suspends>(call, 1, target, result);
  return result;
}

// Those that are excepted stay as they are.
template <bool suspends>
Error change_all_virtual_threads(Call& call, jint except_count, const jthread* excepted) {
  if (!call.env.can(Can::VirtualThreads)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (except_count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (except_count > 0 && excepted == nullptr) return JVMTI_ERROR_NULL_POINTER;
  std::vector<Handle<>> exceptions;
  for (jthread given : std::span(excepted, except_count)) {
    exceptions.push_back(handle_of(call.thread, given));
    if (!is_virtual(exceptions.back())) return JVMTI_ERROR_INVALID_THREAD;
  }

  change_at_safepoint(call, suspends, [&] {
    std::vector<bool> were_suspended;
    were_suspended.reserve(exceptions.size());
    for (const Handle<> each : exceptions) were_suspended.push_back(is_suspended(each));
    all_are_suspended = suspends;
    ++suspension_epoch;
    for (size_t i = 0; i < exceptions.size(); ++i) {
      if (ThreadView::of(exceptions[i])) set_suspended(exceptions[i], were_suspended[i]);
    }
  });
  return kOk;
}

}  // namespace

bool is_suspended(Ref<> thread_object) {
  if (!is_virtual(thread_object)) {
    const Thread* thread = thread_object ? thread_of_object(thread_object) : nullptr;
    return thread != nullptr && thread->java.is_suspended;
  }
  const ThreadData* data = find_thread_data(thread_object);
  return data != nullptr && data->suspension_epoch == suspension_epoch ? data->is_suspended : all_are_suspended;
}

void review_suspension(Thread& thread) {
  const DebugState& debug = thread.java.debug;
  const bool can_stop = !debug.is_switching && !debug.defers_suspension;
  if (can_stop && (is_suspended(thread.java.current) || is_suspended(next_to_run_on(thread)))) {
    thread.request(Thread::kSuspend);
  } else if ((thread.requests & Thread::kSuspend) != 0) {
    thread.withdraw(Thread::kSuspend);
  }
}

void bind_suspension(Table& table) {
  using ForAll = Error(jvmtiEnv*, jint, const jthread*);
  bind<change_one_suspension<true>, Can::Suspend>(table.SuspendThread);
  bind<change_one_suspension<false>, Can::Suspend>(table.ResumeThread);
  bind<change_suspensions<true>, Can::Suspend>(table.SuspendThreadList);
  bind<change_suspensions<false>, Can::Suspend>(table.ResumeThreadList);
  bind<change_all_virtual_threads<true>, Can::Suspend>(later_function<ForAll>(table, kSuspendAllVirtualThreads));
  bind<change_all_virtual_threads<false>, Can::Suspend>(later_function<ForAll>(table, kResumeAllVirtualThreads));
}

}  // namespace ijen::jvmti
