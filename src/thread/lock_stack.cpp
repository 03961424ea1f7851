#include "thread/lock_stack.h"

#include <algorithm>
#include <utility>

namespace ijen {

void LockStack::allocate() {
  constexpr size_t kFirstCapacity = 16;
  base = top = new LockEntry[kFirstCapacity]{};
  last = base + kFirstCapacity - 1;
}

void LockStack::free() const { delete[] base; }

void LockStack::push(LockEntry entry) {
  if (top == last) {
    const size_t capacity = 2 * (last - base + 1);
    auto* larger = new LockEntry[capacity]{};
    top = std::copy(base, top + 1, larger) - 1;
    delete[] std::exchange(base, larger);
    last = larger + capacity - 1;
  }
  *++top = entry;
}

void LockStack::insert_oldest(LockEntry entry) {
  push(entry);
  std::rotate(base + floor + 1, top, top + 1);
}

}  // namespace ijen
