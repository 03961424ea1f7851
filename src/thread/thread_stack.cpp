#include "thread/thread_stack.h"

#include <algorithm>

#include "base/bits.h"
#include "base/memory_budget.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"
#include "thread/native_stack.h"

namespace ijen {
namespace {

constexpr size_t kGuardSize = 2 * kPageSize;

}  // namespace

void ThreadStack::adopt(size_t size) {
  const NativeStack native = *allocate_or_exit("a new thread", NativeStack::of_this_thread);
  end = native.lowest;
  base = native.highest;
  // The launcher makes its thread without a guard.
  owns_guard = !native.has_guard && protect_memory(reinterpret_cast<void*>(end), kGuardSize, Protection::None);
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  limit = std::max(end + kGuardSize + kSlack, here - std::min(here, size));
  mark = has_memory_budget() ? here - kStep : 0;
}

void ThreadStack::release() const {
  // Joining two mappings needs nothing that the system could lack.
  if (owns_guard) (void)protect_memory(reinterpret_cast<void*>(end), kGuardSize, Protection::ReadWrite);
}

}  // namespace ijen
