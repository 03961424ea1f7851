#include "thread/handle_stack.h"

#include "base/bits.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"

namespace ijen {

bool HandleStack::make_room(size_t count) {
  const auto mapped_end = reinterpret_cast<uintptr_t>(end);
  const auto needed_end = reinterpret_cast<uintptr_t>(top + count);
  if (needed_end <= mapped_end) return true;
  const size_t more = align_up(needed_end - mapped_end, kStep);
  if (mapped_end + more > furthest_end) return false;
  if (!system_has_last_room_for(more) || map_memory_at(mapped_end, more, Protection::ReadWrite) == nullptr)
    return false;
  end += more / sizeof(StoredRef);
  return true;
}

void HandleStack::make_room_for_one_or_exit() {
  allocate_or_exit("a thread's handles", [&] { return make_room(1); });
}

}  // namespace ijen
