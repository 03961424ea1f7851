// A loader's classes or packages by their names: a hash table that is read without a lock.
//
// It only grows, since a loader keeps alive all that it has recorded. An outgrown table stays in the loader's
// arena, where a reader may still be looking at it.
#pragma once

#include "base/arena.h"
#include "classfile/name.h"

namespace ijen {

template <class Entry>
class NameTable {
 public:
  Entry* find(Name name) const {
    const Cells* cells = cells_.acquire();
    if (cells == nullptr) return nullptr;
    for (uint32_t at = name.hash();; ++at) {
      Entry* entry = cells->at(at).acquire();
      if (entry == nullptr || entry->name == name) return entry;
    }
  }

  // One thread at a time. The name is not there yet.
  void add(Entry& entry, Arena& arena) {
    if (cells_ == nullptr || 2 * (cells_->used + 1) > cells_->capacity) grow(arena);
    cells_->insert(entry);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (uint32_t i = 0; cells_ != nullptr && i < cells_->capacity; ++i) {
      if (Entry* entry = cells_->at(i)) visit(*entry);
    }
  }

 private:
  static constexpr uint32_t kFirstCapacity = 8;

  // The cells follow it.
  struct Cells {
    uint32_t capacity;
    uint32_t used;

    Meta<Entry>& at(uint32_t index) const {
      return reinterpret_cast<Meta<Entry>*>(const_cast<Cells*>(this) + 1)[index & (capacity - 1)];
    }
    void insert(Entry& entry) {
      uint32_t index = entry.name.hash();
      while (at(index) != nullptr) ++index;
      at(index).release(&entry);
      ++used;
    }
  };

  void grow(Arena& arena) {
    const uint32_t old_capacity = cells_ != nullptr ? cells_->capacity : 0;
    const uint32_t capacity = old_capacity != 0 ? 2 * old_capacity : kFirstCapacity;
    auto* larger = new (arena.allocate(sizeof(Cells) + capacity * sizeof(Meta<Entry>))) Cells{capacity, 0};
    for (uint32_t i = 0; i < old_capacity; ++i) {
      if (Entry* entry = cells_->at(i)) larger->insert(*entry);
    }
    cells_.release(larger);
  }

  Meta<Cells> cells_;
};

}  // namespace ijen
