#include "image/lease.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/kept_file.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"

namespace ijen::image {
namespace {

enum class LeaseState : uint8_t { Placing, Kept, Broken };

constinit std::atomic<LeaseState> lease_state = LeaseState::Placing;
int leased_descriptor = -1;             // While the image is placed.
const KeptFile* leased_file = nullptr;  // From then on.
constinit std::span<uint8_t> leased_files, leased_code;

bool swap_for_copy(std::span<uint8_t> memory, int protection) {
  uint8_t* copy = map_memory(memory.size());
  while (copy == nullptr && give_up_spare_memory()) copy = map_memory(memory.size());
  if (copy == nullptr) return false;
  std::memcpy(copy, memory.data(), memory.size());
  const bool is_swapped =
      mprotect(copy, memory.size(), protection) == 0 &&
      mremap(copy, memory.size(), memory.size(), MREMAP_MAYMOVE | MREMAP_FIXED, memory.data()) != MAP_FAILED;
  if (!is_swapped) unmap_memory(copy, memory.size());
  return is_swapped;
}

// Safe in a signal handler.
void give_way() {
  // Without memory for the copies it keeps the lease, and so the writer waits as long as the kernel lets it.
  const bool is_copied = swap_for_copy(leased_files, PROT_READ) && swap_for_copy(leased_code, PROT_READ | PROT_EXEC);
  // If the program has closed the descriptor, the lease has just ended with the last mapping.
  if (is_copied) fcntl(leased_file->descriptor(), F_SETLEASE, F_UNLCK);
}

void on_lease_broken(int /*signal*/) {
  const int saved_errno = errno;
  if (lease_state.exchange(LeaseState::Broken) == LeaseState::Kept) give_way();
  errno = saved_errno;
}

}  // namespace

bool take_lease(int descriptor) {
  // The JDK uses the one above it.
  const int signal = SIGRTMAX - 3;
  struct sigaction action = {};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return false;
  // A blocked signal would not arrive, and the threads that are to come inherit the mask.
  sigset_t blocked;
  if (pthread_sigmask(SIG_BLOCK, nullptr, &blocked) != 0 || sigismember(&blocked, signal) != 0) return false;
  action.sa_handler = on_lease_broken;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  leased_descriptor = descriptor;
  return sigaction(signal, &action, nullptr) == 0 && fcntl(descriptor, F_SETSIG, signal) == 0 &&
         fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0;
}

void keep_lease(const Header& header) {
  leased_file = new KeptFile(leased_descriptor);
  leased_files = header.files.memory();
  leased_code = header.code.memory();
  LeaseState expected = LeaseState::Placing;
  if (!lease_state.compare_exchange_strong(expected, LeaseState::Kept)) give_way();
}

void drop_lease() { fcntl(leased_descriptor, F_SETLEASE, F_UNLCK); }

}  // namespace ijen::image
