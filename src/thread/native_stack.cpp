#include "thread/native_stack.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/bits.h"
#include "base/virtual_memory.h"

namespace ijen {
namespace {

std::optional<NativeStack> ask_glibc() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return std::nullopt;
  void* lowest = nullptr;
  size_t size = 0;
  size_t guard_size = 0;
  const bool is_known = pthread_attr_getstack(&attributes, &lowest, &size) == 0 &&
                        pthread_attr_getguardsize(&attributes, &guard_size) == 0;
  pthread_attr_destroy(&attributes);
  if (!is_known) return std::nullopt;
  const auto address = reinterpret_cast<uintptr_t>(lowest);
  return NativeStack{address, address + size, guard_size != 0};
}

// The kernel puts the program's path at the very top of the first stack, and lets that stack grow to `ulimit -s`.
std::optional<NativeStack> work_out_first_stack() {
  constexpr size_t kMostTrusted = 128 * MiB;  // The least gap that it leaves above other mappings.
  const uintptr_t path = getauxval(AT_EXECFN);
  rlimit limit{};
  if (path == 0 || getrlimit(RLIMIT_STACK, &limit) != 0) return std::nullopt;
  const uintptr_t highest = align_up(path + std::strlen(reinterpret_cast<const char*>(path)), page_size());
  return NativeStack{highest - align_down(std::min<size_t>(limit.rlim_cur, kMostTrusted), page_size()), highest, true};
}

}  // namespace

std::optional<NativeStack> NativeStack::of_this_thread() {
  std::optional<NativeStack> stack = ask_glibc();
  if (gettid() != getpid()) return stack;
  // For the first thread glibc reads /proc, which may not be mounted.
  if (!stack) return work_out_first_stack();
  stack->has_guard = true;  // The kernel's.
  return stack;
}

}  // namespace ijen
