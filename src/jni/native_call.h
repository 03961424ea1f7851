// Finding and calling the C function of a native method.
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

// A NativeBody.
Value jni_native_body(Thread& thread, Method& method, Value* arguments);

}  // namespace ijen
