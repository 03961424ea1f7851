// A loader's namespace: a hash table that is read without a lock.
//
// It only grows, since a loader keeps alive every class that it has recorded. An outgrown table stays in the loader's
// arena, where a reader may still be looking at it.
#pragma once

#include "object/class.h"

namespace ijen {

class ClassTable {
 public:
  Class* find(Name name) const {
    const Cells* cells = cells_.acquire();
    if (cells == nullptr) return nullptr;
    for (uint32_t at = name.hash();; ++at) {
      Class* klass = cells->at(at).acquire();
      if (klass == nullptr || klass->name == name) return klass;
    }
  }

  // One thread at a time. The name is not there yet.
  void add(Class& klass, Arena& arena) {
    if (cells_ == nullptr || 2 * (cells_->used + 1) > cells_->capacity) grow(arena);
    cells_->insert(klass);
  }

 private:
  static constexpr uint32_t kFirstCapacity = 8;

  // The cells follow it.
  struct Cells {
    uint32_t capacity;
    uint32_t used;

    Meta<Class>& at(uint32_t index) const {
      return reinterpret_cast<Meta<Class>*>(const_cast<Cells*>(this) + 1)[index & (capacity - 1)];
    }
    void insert(Class& klass) {
      uint32_t index = klass.name.hash();
      while (at(index) != nullptr) ++index;
      at(index).release(&klass);
      ++used;
    }
  };

  void grow(Arena& arena) {
    const uint32_t old_capacity = cells_ != nullptr ? cells_->capacity : 0;
    const uint32_t capacity = old_capacity != 0 ? 2 * old_capacity : kFirstCapacity;
    auto* larger = new (arena.allocate(sizeof(Cells) + capacity * sizeof(Meta<Class>))) Cells{capacity, 0};
    for (uint32_t i = 0; i < old_capacity; ++i) {
      if (Class* klass = cells_->at(i)) larger->insert(*klass);
    }
    cells_.release(larger);
  }

  Meta<Cells> cells_;
};

}  // namespace ijen
