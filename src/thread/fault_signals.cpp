#include "thread/fault_signals.h"

#include <pthread.h>

#include "base/fatal.h"

namespace ijen {

void FaultSignals::enable(std::span<uint8_t> signal_stack) {
  // A host's own stack for signals stays. With none at all, only the report of a native overflow is lost.
  stack_t present{};
  const stack_t own{signal_stack.data(), 0, signal_stack.size()};
  const bool has_none = sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0;
  own_stack_ = has_none && sigaltstack(&own, nullptr) == 0 ? own.ss_sp : nullptr;

  // The kernel kills a process for a fault whose signal is blocked. Libraries often block all in their threads.
  sigset_t faults;
  sigset_t blocked;
  sigemptyset(&faults);
  for (const int signal : kFaultSignals) sigaddset(&faults, signal);
  require(pthread_sigmask(SIG_UNBLOCK, &faults, &blocked) == 0, "a thread cannot unblock the signals of faults");
  sigandset(&blocked_before_, &blocked, &faults);
}

void FaultSignals::restore() const {
  // Native code may have set another stack since.
  stack_t present{};
  const stack_t none{nullptr, SS_DISABLE, 0};
  if (own_stack_ != nullptr && sigaltstack(&none, &present) == 0 && present.ss_sp != own_stack_)
    sigaltstack(&present, nullptr);
  if (sigisemptyset(&blocked_before_) == 0) pthread_sigmask(SIG_BLOCK, &blocked_before_, nullptr);
}

}  // namespace ijen
