#include "thread/root_table.h"

#include <algorithm>
#include <cassert>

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
  *place = nullptr;
  free_.push_back(place);
}

bool RootTable::contains(const StoredRef* place) {
  const Locked locked(mutex_);
  const auto after = std::ranges::upper_bound(blocks_, place);
  return after != blocks_.begin() && place < after[-1] + kBlockSize;
}

void RootTable::visit(RefVisitor visit) {
  for (StoredRef* block : blocks_) {
    for (size_t i = 0; i < kBlockSize; ++i) {
      if (block[i]) visit(block[i]);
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
