// What one of Unsafe's accessors does. Each takes an object and an offset, and then its operands.
#pragma once

#include "classfile/basic_type.h"
#include "object/memory_order.h"

namespace ijen {

enum class UnsafeOperation : uint8_t {
  Get,
  Put,
  GetAndSet,
  GetAndAdd,
  CompareAndSet,       // Gives whether it has succeeded.
  CompareAndExchange,  // Gives what was there.
};

struct UnsafeAccess {
  UnsafeOperation operation;
  BasicType type;
  MemoryOrder order;
};

}  // namespace ijen
