// Method selection (JVMS 5.4.6), remembered in vtables and itables that start empty.
#pragma once

#include "object/class.h"

namespace ijen {

// The method that a virtual or interface call of `resolved` runs on an instance of `receiver`. Null if the call must
// fail: `receiver` lacks the interface, or selection finds nothing, an abstract method, conflicting default methods or,
// for an interface's method, one that is not public. It never reaches a safepoint, so generated code calls it with
// arguments in registers.
Method* select_method(Class& receiver, Method& resolved);

}  // namespace ijen
