#include "thread/bus_errors.h"

#include <atomic>
#include <csetjmp>

#include "thread/thread.h"

namespace ijen {

[[gnu::noinline]] bool runs_without_bus_error(FunctionRef<void()> access) {
  Thread& thread = *Thread::current();
  sigjmp_buf recovery;
  if (sigsetjmp(recovery, 0) != 0) {  // NOLINT(cert-err52-cpp)
    thread.fault_recovery = nullptr;
    return false;
  }
  thread.fault_recovery = &recovery;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  access();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread.fault_recovery = nullptr;
  return true;
}

}  // namespace ijen
