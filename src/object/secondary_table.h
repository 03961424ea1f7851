// A hash table of a class's secondary supertypes, which tests of interfaces and calls through them search.
//
// Each class has a multiplier of its own, under which no two of its supertypes collide. So a search looks at one entry,
// and generated code needs no loop and no branch that is hard to predict. Only a class with very many supertypes has no
// such multiplier, and its entries are searched one by one.
#pragma once

#include <cstdint>
#include <span>

#include "base/arena.h"

namespace ijen {

struct Class;
struct Method;

// An unused entry has no type.
struct Secondary {
  Meta<Class> type;
  Meta<Meta<Method>> itable;  // For an interface; made and filled as calls need it.
};

struct SecondaryTable {
  // A type's entry is at the offset (type * multiplier >> kHashShift) & mask, in 32 bits.
  static constexpr int kHashShift = 16;

  static SecondaryTable of(std::span<const Meta<Class>> types, Arena& arena);

  Secondary* find(const Class& type) const;  // Null if it has none.
  std::span<Secondary> all() const;

  Meta<Secondary> entries;
  // 0 if the entries are to be searched. The product of any other with the address of a class overflows an int.
  uint32_t multiplier = 0;
  uint32_t mask = 0;  // The offset of the last entry. Without a multiplier, that of the end.
};

}  // namespace ijen
