#include "thread/root_table.h"

#include <algorithm>
#include <cassert>

#include "object/barrier.h"

namespace ijen {

StoredRef* RootTable::add(Ref<> object) {
  const Locked locked(mutex_);
  if (free_.empty()) {
    auto* block = new StoredRef[kBlockSize];
    blocks_.insert(std::ranges::upper_bound(blocks_, block), block);
    for (size_t i = kBlockSize; i-- > 0;) free_.push_back(block + i);
  }
  StoredRef* place = free_.back();
  free_.pop_back();
  *place = object;
  return place;
}

void RootTable::remove(StoredRef* place) {
  const Locked locked(mutex_);
  assert(free_.size() < blocks_.size() * kBlockSize && "more places are removed than were added");
  // A marking that starts with a concurrent evacuation may not have seen the place yet.
  if (barrier::is_evacuating()) barrier::will_overwrite(place, 1);
  std::atomic_ref(*place).store(nullptr, std::memory_order_relaxed);
  free_.push_back(place);
}

bool RootTable::contains(const StoredRef* place) {
  const Locked locked(mutex_);
  const auto after = std::ranges::upper_bound(blocks_, place);
  return after != blocks_.begin() && place < after[-1] + kBlockSize;
}

void RootTable::visit(RefVisitor visit) {
  auto blocks_so_far = [this] {
    const Locked locked(mutex_);
    return blocks_;
  };
  for (StoredRef* block : blocks_so_far()) {
    for (size_t i = 0; i < kBlockSize; ++i) {
      if (barrier::load_raw(block + i)) visit(block[i]);
    }
  }
}

RootTable& strong_roots() {
  static auto* const table = new RootTable;
  return *table;
}

RootTable& weak_roots() {
  static auto* const table = new RootTable;
  return *table;
}

}  // namespace ijen
