// Unsafe's accessors are named by an operation, a type and an ordering, and take an object and an offset first.
#pragma once

#include <optional>

#include "object/class.h"

namespace ijen {

struct UnsafeAccess {
  enum class Operation : uint8_t { Get, Put, Swap, Add, Set, Exchange };

  // Of a method of Unsafe; nothing if it is not one that the processor does in one step.
  static std::optional<UnsafeAccess> of(const Method& method);

  Operation operation;
  BasicType type;
  bool is_volatile;
  bool is_ordered;  // In any way.
};

}  // namespace ijen
