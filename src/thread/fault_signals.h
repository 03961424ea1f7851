// Generated code faults on purpose, so an OS thread that runs it must be able to take the signals of faults.
#pragma once

#include <csignal>
#include <cstdint>
#include <span>

namespace ijen {

inline constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

// Both functions are for the calling OS thread.
class FaultSignals {
 public:
  // Unblocks them. With a stack of their own, native code that overflows the thread's still gets a crash report.
  void enable(std::span<uint8_t> signal_stack);
  // Puts back what the host had set.
  void restore() const;

 private:
  void* own_stack_ = nullptr;  // Null if the host's is in use.
  sigset_t blocked_before_{};  // Those of kFaultSignals that were blocked.
};

}  // namespace ijen
