// Binding native methods.
#pragma once

#include "object/class.h"

namespace ijen {

// The body of a native method: one that is built into the VM, or the one that finds and calls its JNI function.
// No safepoint. A body takes the monitor of a synchronized method itself.
NativeBody native_body_of(Method& method);

}  // namespace ijen
