#include "thread/root_table.h"

#include <algorithm>
#include <cassert>

#include "object/barrier.h"

namespace ijen {

void RootTable::refill(Spares& spares) {
  const Locked locked(mutex_);
  if (free_.empty()) {
    auto* block = new StoredRef[kBlockSize];
    blocks_.insert(std::ranges::upper_bound(blocks_, block), block);
    for (size_t i = kBlockSize; i-- > 0;) free_.push_back(block + i);
  }
  spares.places.assign(free_.end() - kBatchSize, free_.end());
  free_.resize(free_.size() - kBatchSize);
}

StoredRef* RootTable::add(Ref<> object) {
  Spares& spares = spares_[own_stripe()];
  const Locked locked(spares.mutex);
  if (spares.places.empty()) refill(spares);
  StoredRef* place = spares.places.back();
  spares.places.pop_back();
  *place = object;
  return place;
}

void RootTable::remove(StoredRef* place) {
  // A marking that starts with a concurrent evacuation may not have seen the place yet.
  if (barrier::is_evacuating()) barrier::will_overwrite(place, 1);
  std::atomic_ref(*place).store(nullptr, std::memory_order_relaxed);
  Spares& spares = spares_[own_stripe()];
  const Locked locked(spares.mutex);
  spares.places.push_back(place);
  if (spares.places.size() < 2 * kBatchSize) return;
  const Locked common(mutex_);
  free_.insert(free_.end(), spares.places.end() - kBatchSize, spares.places.end());
  spares.places.resize(kBatchSize);
  assert(free_.size() < blocks_.size() * kBlockSize && "more places are removed than were added");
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
