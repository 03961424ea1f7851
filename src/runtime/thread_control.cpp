// What makes a thread sleep, and what one thread does to another.
#include <sched.h>

#include <ctime>

#include "base/os.h"
#include "object/known.h"
#include "object/thread_fields.h"
#include "object/vm_events.h"
#include "runtime/exceptions.h"
#include "runtime/hand_over.h"
#include "runtime/threads.h"
#include "runtime/wall_clock.h"
#include "thread/safepoint.h"

namespace ijen {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;

int64_t deadline_after(int64_t nanos) {
  int64_t deadline = 0;
  return __builtin_add_overflow(monotonic_nanos(), nanos, &deadline) ? kForever : deadline;
}

void wake(Thread& thread) {
  thread.parker.unpark();
  thread.monitor_parker.unpark();
}

}  // namespace

int64_t deadline_after_millis(int64_t millis) {
  return millis > kForever / kNanosPerMilli ? kForever : deadline_after(millis * kNanosPerMilli);
}

JavaStatus status_of(const Thread& thread) {
  return thread.java.object ? static_cast<JavaStatus>(known::thread_status.get(barrier::load(&thread.java.object)))
                            : JavaStatus::New;
}

bool is_alive(const Thread& thread) {
  const JavaStatus status = status_of(thread);
  return status != JavaStatus::New && status != JavaStatus::Terminated;
}

ContentionTimes contention_times_of(const Thread& thread) {
  ContentionTimes times = thread.java.statistics.contention;
  const int64_t now = monotonic_nanos();
  const int64_t elapsed = now - std::exchange(times.counted_until, now);
  switch (status_of(thread)) {
    case JavaStatus::New:
    case JavaStatus::Runnable:
    case JavaStatus::Terminated: break;
    case JavaStatus::Blocked: times.blocked += elapsed; break;
    default: times.waited += elapsed;
  }
  return times;
}

void set_status(Thread& thread, JavaStatus status) {
  if (contention_is_timed) [[unlikely]] {
    thread.java.statistics.contention = contention_times_of(thread);
  }
  // It may be another thread, whose roots the concurrent collector has yet to update.
  if (const Ref<> object = barrier::load(&thread.java.object))
    known::thread_status.set(object, static_cast<int32_t>(status));
}

ShowStatus::ShowStatus(Thread& thread, JavaStatus status) : thread_(thread) { set_status(thread, status); }
ShowStatus::~ShowStatus() { set_status(thread_, JavaStatus::Runnable); }

bool is_interrupted(Thread& thread) { return thread.java.object && known::Thread_interrupted.get(thread.java.object); }

bool take_interrupt(Thread& thread) {
  if (!is_interrupted(thread)) return false;
  known::Thread_interrupted.set(thread.java.object, false);
  known::Thread_interrupted.set(thread.java.current, false);  // The JDK keeps a virtual thread's in step with it.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return true;
}

Throws<> sleep_thread(Thread& thread, std::chrono::nanoseconds time) {
  if (time.count() < 0) return raise(thread, JavaError::IllegalArgument, "timeout value is negative");
  if (time.count() == 0 && !is_interrupted(thread)) {
    const Stopped stopped(thread);
    sched_yield();
    return {};
  }
  const int64_t start = events::start_of<events::Slept>();
  const int64_t deadline = deadline_after(time.count());
  {
    const ShowStatus sleeping(thread, JavaStatus::Sleeping);
    ++thread.java.statistics.waited_count;
    while (!is_interrupted(thread) && monotonic_nanos() < deadline) {
      const Stopped stopped(thread);
      thread.monitor_parker.park(deadline);
    }
  }
  if (start != 0) events::report(events::Slept{start, time.count()});
  if (take_interrupt(thread)) return raise(thread, JavaError::Interrupted, "sleep interrupted");
  return {};
}

void park_thread(Thread& thread, bool absolute, int64_t time) {
  if (thread.parker.take_permit() || is_interrupted(thread) || time < 0) return;
  const int64_t start = events::start_of<events::Parked>();
  int64_t deadline = kForever;
  if (absolute) {
    const int64_t millis = time - wall_clock_millis();
    if (millis <= 0) return;
    deadline = deadline_after_millis(millis);
  } else if (time != 0) {
    deadline = deadline_after(time);
  }
  const ShowStatus parked(thread, time != 0 ? JavaStatus::TimedParked : JavaStatus::Parked);
  ++thread.java.statistics.waited_count;
  {
    const Stopped stopped(thread);
    await_hand_over(thread.parker, deadline);
  }
  if (start != 0) events::report(events::Parked{start, absolute, time});
}

// These two take no ThreadList: a Thread's memory stays one, and an early return from parking is always allowed.
void unpark_thread(Thread& /*thread*/, Handle<> thread_object) {
  if (Thread* target = thread_object ? thread_of_object(thread_object) : nullptr) target->parker.unpark();
}

void interrupt_thread(Thread& /*thread*/, Handle<> thread_object) {
  if (Thread* target = thread_of_object(thread_object)) wake(*target);
}

Throws<> stop_thread(Thread& thread, Handle<> thread_object, Handle<> throwable) {
  if (!throwable) return raise(thread, JavaError::NullPointer);
  if (thread_object.get() == thread.java.object) return thread.rethrow(throwable);
  at_safepoint(thread, "ThreadStop", [&](std::span<Thread* const> /*threads*/) {
    Thread* target = thread_of_object(thread_object);
    if (target == nullptr) return known::Thread_stillborn.set(thread_object, true);
    target->java.async_exception = throwable;
    target->request(Thread::kAsyncException);
    known::Thread_interrupted.set(thread_object, true);
    wake(*target);
  });
  return {};
}

Throws<> deliver_async_exception(Thread& thread) {
  if ((thread.requests.load(std::memory_order_relaxed) & Thread::kAsyncException) == 0) return {};
  thread.withdraw(Thread::kAsyncException);
  return thread.rethrow(std::exchange(thread.java.async_exception, nullptr));
}

void suspend_thread(Thread& thread, Handle<> thread_object) {
  at_safepoint(thread, "ThreadSuspend", [&](std::span<Thread* const> /*threads*/) {
    Thread* target = thread_of_object(thread_object);
    if (target == nullptr) return;
    target->java.is_suspended = true;
    target->request(Thread::kSuspend);
  });
  thread.poll();
}

void resume_thread(Thread& thread, Handle<> thread_object) {
  const ThreadList list(&thread);
  Thread* target = thread_of_object(thread_object);
  if (target == nullptr) return;
  target->java.is_suspended = false;
  target->withdraw(Thread::kSuspend);
}

}  // namespace ijen
