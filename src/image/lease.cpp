#include "image/lease.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace ijen::image {
namespace {

enum class LeaseState : uint8_t { Placing, Kept, Broken };

constinit std::atomic<LeaseState> lease_state = LeaseState::Placing;
int leased_descriptor = -1;
constinit std::span<uint8_t> leased_files, leased_code;

void swap_for_copy(std::span<uint8_t> memory, int protection) {
  void* copy = mmap(nullptr, memory.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) return;
  std::memcpy(copy, memory.data(), memory.size());
  mprotect(copy, memory.size(), protection);
  mremap(copy, memory.size(), memory.size(), MREMAP_MAYMOVE | MREMAP_FIXED, memory.data());
}

// Safe in a signal handler.
void give_way() {
  swap_for_copy(leased_files, PROT_READ);
  swap_for_copy(leased_code, PROT_READ | PROT_EXEC);
  drop_lease();
  close(leased_descriptor);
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
  action.sa_handler = on_lease_broken;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  leased_descriptor = descriptor;
  return sigaction(signal, &action, nullptr) == 0 && fcntl(descriptor, F_SETSIG, signal) == 0 &&
         fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0;
}

void keep_lease(const Header& header) {
  leased_files = header.files.memory();
  leased_code = header.code.memory();
  LeaseState expected = LeaseState::Placing;
  if (!lease_state.compare_exchange_strong(expected, LeaseState::Kept)) give_way();
}

void drop_lease() { fcntl(leased_descriptor, F_SETLEASE, F_UNLCK); }

}  // namespace ijen::image
