// Unsafe's accessors are named by an operation, a type and an order, and take an object and an offset first.
#pragma once

#include <optional>

#include "object/class.h"
#include "object/memory_order.h"

namespace ijen {

struct UnsafeAccess {
  enum class Operation : uint8_t {
    Get,
    Put,
    Swap,      // getAndSet
    Add,       // getAndAdd
    Set,       // compareAndSet, which gives whether it has succeeded
    Exchange,  // compareAndExchange, which gives what was there
  };

  // Of a method of Unsafe; nothing if it is not one that the processor does in one step.
  static std::optional<UnsafeAccess> of(const Method& method);

  Operation operation;
  BasicType type;
  MemoryOrder order;
  bool is_volatile = order == MemoryOrder::SequentiallyConsistent;
};

}  // namespace ijen
