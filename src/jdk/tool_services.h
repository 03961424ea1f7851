// What the signal dispatcher and jdk.internal.perf.Perf leave to service/, which comes after them.
#pragma once

#include <span>

#include "base/wired.h"
#include "thread/thread.h"

namespace ijen {

// Each function is a safepoint.
class ToolServices {
 public:
  // These two run on the dispatcher's thread, so that the services need none of their own.
  virtual void serve_sigquit(Thread& thread) = 0;
  // Runs whenever the dispatcher has woken, and gives the monotonic_nanos() at which it is to wake again.
  virtual int64_t do_chores(Thread& thread) = 0;

  // Brings the counters that other processes see up to date: the class library's and the VM's own.
  virtual void publish_counters(Thread& thread) = 0;
  // All counters in the layout of their file, kept up to date from now on. Empty if there are none.
  virtual std::span<uint8_t> share_counters(Thread& thread) = 0;

 protected:
  ~ToolServices() = default;
};
inline constinit Wired<ToolServices> tool_services;

}  // namespace ijen
