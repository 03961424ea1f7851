#include "base/process_fence.h"

#include <linux/membarrier.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <atomic>

namespace ijen {
namespace {

constinit std::atomic<bool> is_registered = false;

bool membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

// Registering is free while a process has one thread, as the launcher has when it loads this library. Later it takes
// milliseconds, so a host that has threads already goes without.
[[gnu::constructor]] void register_for_process_fence() {
  is_registered = __libc_single_threaded != 0 && membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

}  // namespace

bool has_process_fence() { return is_registered; }

bool process_fence() {
  if (is_registered && !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) is_registered = false;
  return is_registered;
}

}  // namespace ijen
