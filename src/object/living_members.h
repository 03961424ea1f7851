// Whether an address of doubtful origin is that of a field or a method whose class is still loaded.
#pragma once

#include "object/class.h"

namespace ijen {

// Null if not, or if its class has another serial. No class may be unloaded meanwhile.
Field* living_field_at(uintptr_t address, uint32_t serial);
// With the serial 0 any class will do. Memory that only looks like a class may then cause a fault.
Method* living_method_at(uintptr_t address, uint32_t serial = 0);

}  // namespace ijen
