// Where the stack of the calling OS thread lies.
#pragma once

#include <cstdint>
#include <optional>

namespace ijen {

struct NativeStack {
  uintptr_t lowest;
  uintptr_t highest;
  bool has_guard;  // An access just below it faults.

  // Nothing if glibc has no memory to say.
  static std::optional<NativeStack> of_this_thread();
};

}  // namespace ijen
