// How a thread divides its OS stack. It grows down, so from the highest address:
//
//   base    Java frames, and the C++ frames between them
//   limit   kSlack bytes for the VM's own code, native methods and signal handlers
//           a guard, which faults
//   end
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijen {

struct ThreadStack {
  static constexpr size_t kSlack = size_t{104} * 1024;
  // The part of the slack that methods marked @ReservedStackAccess may use.
  static constexpr size_t kReserved = size_t{8} * 1024;
  // How far `mark` moves at a time.
  static constexpr size_t kStep = size_t{32} * 1024;

  uintptr_t base = 0;
  uintptr_t limit = 0;
  uintptr_t end = 0;
  // Under a memory budget the stack is paid for down to here, and a poll below it takes the slow path. Otherwise 0.
  uintptr_t mark = 0;
  bool owns_guard = false;

  // Takes the calling OS thread's stack. Java frames get `size` bytes below the caller's, if there are so many.
  void adopt(size_t size);
  // Leaves that stack as it was, since a host may reuse it.
  void release() const;
};

}  // namespace ijen
