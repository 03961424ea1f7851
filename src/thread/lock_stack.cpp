#include "thread/lock_stack.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace ijen {

// An index in the lock stack for each object's bits. Entries come and go and objects move without a word to it, so a
// hint is believed only if that entry has the object.
struct LockHints {
  std::unordered_map<uint32_t, uint32_t> indexes;
};

namespace {

// Comparing so many entries is as quick as asking for a hint.
constexpr uint32_t kShortSearch = 32;

bool is_hinted(const LockStack& locks, Ref<> object) {
  if (locks.hints == nullptr) return false;
  const auto hint = locks.hints->indexes.find(object.bits());
  if (hint == locks.hints->indexes.end()) return false;
  const uint32_t index = hint->second;
  return index > locks.floor && index <= locks.size() && locks.base[index].object == object;
}

void note_newest(const LockStack& locks, uint32_t count) {
  if (locks.hints == nullptr) locks.hints = new LockHints;
  auto& indexes = locks.hints->indexes;
  const bool is_mostly_stale = indexes.size() > size_t{2} * locks.size();
  if (is_mostly_stale) indexes.clear();
  const uint32_t oldest = locks.size() - std::min(count, locks.size() - locks.floor) + 1;
  // An object's oldest entry lasts longest, so that is noted last.
  for (uint32_t index = locks.size(); index >= oldest; --index) indexes[locks.base[index].object.bits()] = index;
}

}  // namespace

void LockStack::allocate() {
  constexpr size_t kFirstCapacity = 16;
  base = top = new LockEntry[kFirstCapacity]{};
  last = base + kFirstCapacity - 1;
}

void LockStack::free() const {
  delete[] base;
  delete hints;
}

bool LockStack::contains(Ref<> object) const {
  uint32_t searched = 0;
  for (const LockEntry& entry : newest_first()) {
    ++searched;
    if (entry.object == object) {
      // Noting twice as many entries as were searched makes long searches ever rarer.
      if (searched > kShortSearch) note_newest(*this, 2 * searched);
      return true;
    }
    if (searched == kShortSearch && is_hinted(*this, object)) return true;
  }
  return false;
}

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
