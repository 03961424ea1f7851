// Finding and calling the C function of a native method.
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

// The body that calls the method's function through JNI.
NativeBody jni_body_of(const Method& method);
// That function, which is looked for if the method has none yet.
Throws<void*> jni_function_of(Thread& thread, Method& method);

}  // namespace ijen
