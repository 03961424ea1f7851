// Watched fields that native code reads or writes.
#pragma once

#include "thread/thread.h"

namespace ijen::jvmti {

// At a safepoint. It wraps the functions of JNI's table for good, so they cost nothing more until a field is watched.
void watch_fields_in_jni(Thread& thread);

}  // namespace ijen::jvmti
