#include "thread/thread_stack.h"

#include <algorithm>

#include "base/bits.h"
#include "base/memory_budget.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"
#include "thread/native_stack.h"

namespace ijen {
namespace {

size_t guard_size() { return 2 * page_size(); }

}  // namespace

void ThreadStack::adopt(size_t size) {
  const NativeStack native = *allocate_or_exit("a new thread", NativeStack::of_this_thread);
  end = native.lowest;
  base = native.highest;
  // The launcher makes its thread without a guard.
  owns_guard = !native.has_guard && protect_memory(reinterpret_cast<void*>(end), guard_size(), Protection::None);
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  limit = std::max(end + guard_size() + kSlack, here - std::min(here, size));
  mark = has_memory_budget() ? here - kStep : 0;
}

void ThreadStack::release() const {
  // Joining two mappings needs nothing that the system could lack.
  if (owns_guard) (void)protect_memory(reinterpret_cast<void*>(end), guard_size(), Protection::ReadWrite);
}

}  // namespace ijen
