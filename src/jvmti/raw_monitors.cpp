// Agents' own monitors. Any thread may use them, attached or not, and at a safepoint too.
#include <pthread.h>

#include "base/os.h"
#include "jvmti/frames.h"
#include "runtime/threads.h"

namespace ijen::jvmti {
namespace {

// Null unless the caller is a Java thread in native code.
Thread* native_java_thread() {
  Thread* thread = Thread::current();
  return thread != nullptr && !thread->is_running() ? thread : nullptr;
}

bool with_interrupt(Thread* thread, bool (*test)(Thread&)) {
  if (thread == nullptr) return false;
  const Running running(*thread);
  return test(*thread);
}

class RawMonitor {
 public:
  static RawMonitor* of(jrawMonitorID id) {
    auto* monitor = reinterpret_cast<RawMonitor*>(id);
    return monitor != nullptr && monitor->validity_ == kValid ? monitor : nullptr;
  }

  bool is_own() const { return owner_ == pthread_self(); }

  Error enter() {
    if (!is_own()) acquire();
    ++depth_;
    return kOk;
  }

  Error exit() {
    if (--depth_ == 0) release();
    return kOk;
  }

  Error wait(jlong millis) {
    Thread* thread = native_java_thread();
    Parker own_parker;
    Waiter waiter{thread != nullptr ? thread->monitor_parker : own_parker};
    waiters_.push_back(&waiter);
    const int depth = std::exchange(depth_, 0);
    release();
    const int64_t deadline = millis > 0 ? deadline_after_millis(millis) : kForever;
    while (!waiter.is_notified && !with_interrupt(thread, is_interrupted) && monotonic_nanos() < deadline)
      waiter.parker.park(deadline);
    // A notification is never lost to an interrupt.
    const bool was_interrupted = !waiter.is_notified && with_interrupt(thread, take_interrupt);
    acquire();
    depth_ = depth;
    std::erase(waiters_, &waiter);
    return was_interrupted ? JVMTI_ERROR_INTERRUPT : kOk;
  }

  Error notify(bool all) {
    for (Waiter* waiter : waiters_) {
      if (waiter->is_notified.exchange(true)) continue;
      waiter->parker.unpark();
      if (!all) break;
    }
    return kOk;
  }

  Error destroy() {
    if (owner_ != 0 && !is_own()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
    validity_ = 0;
    if (is_own()) release();
    if (waiters_.empty()) delete this;
    return kOk;
  }

 private:
  static constexpr uint32_t kValid = 0x7261776d;

  struct Waiter {
    Parker& parker;
    std::atomic<bool> is_notified = false;
  };

  // A thread that is suspended must not keep the monitor from the one that would resume it.
  void acquire() {
    mutex_.lock();
    for (Thread* thread = native_java_thread(); thread != nullptr && (thread->requests & Thread::kSuspend) != 0;) {
      mutex_.unlock();
      { const Running until_resumed(*thread); }
      mutex_.lock();
    }
    owner_ = pthread_self();
    // The owner is an OS thread, so a virtual thread must stay on it.
    if (Thread* thread = Thread::current()) ++thread->java.pin_count;
  }

  void release() {
    // There is no pin if it was entered before the thread attached, or in another continuation.
    if (Thread* thread = Thread::current(); thread != nullptr && thread->java.pin_count != 0) --thread->java.pin_count;
    owner_ = 0;
    mutex_.unlock();
  }

  std::atomic<uint32_t> validity_ = kValid;
  FutexLock mutex_;  // The agent's, to hold across any call.
  std::atomic<pthread_t> owner_ = 0;
  // The owner's.
  int depth_ = 0;
  std::vector<Waiter*> waiters_;
};

Error with_monitor(jrawMonitorID id, bool must_own, FunctionRef<Error(RawMonitor&)> work) {
  RawMonitor* monitor = RawMonitor::of(id);
  if (monitor == nullptr) return JVMTI_ERROR_INVALID_MONITOR;
  return must_own && !monitor->is_own() ? JVMTI_ERROR_NOT_MONITOR_OWNER : work(*monitor);
}

Error create_raw(Env& /*env*/, const char& /*name*/, jrawMonitorID& out) {
  return give(out, reinterpret_cast<jrawMonitorID>(new RawMonitor));
}

template <Error (RawMonitor::*action)(), bool must_own>
Error act_on_raw(Env& /*env*/, jrawMonitorID id) {
  return with_monitor(id, must_own, [](RawMonitor& monitor) { return (monitor.*action)(); });
}

Error wait_on_raw(Env& /*env*/, jrawMonitorID id, jlong millis) {
  return with_monitor(id, true, [&](RawMonitor& monitor) { return monitor.wait(millis); });
}

template <bool all>
Error notify_raw(Env& /*env*/, jrawMonitorID id) {
  return with_monitor(id, true, [](RawMonitor& monitor) { return monitor.notify(all); });
}

}  // namespace

void bind_raw_monitors(Table& table) {
  bind_anywhere<create_raw>(table.CreateRawMonitor);
  bind_anywhere<act_on_raw<&RawMonitor::destroy, false>>(table.DestroyRawMonitor);
  bind_anywhere<act_on_raw<&RawMonitor::enter, false>>(table.RawMonitorEnter);
  bind_anywhere<act_on_raw<&RawMonitor::exit, true>>(table.RawMonitorExit);
  bind_anywhere<wait_on_raw>(table.RawMonitorWait);
  bind_anywhere<notify_raw<false>>(table.RawMonitorNotify);
  bind_anywhere<notify_raw<true>>(table.RawMonitorNotifyAll);
}

}  // namespace ijen::jvmti
