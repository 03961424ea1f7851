// The JNI function table, and a thread's JNIEnv.
#pragma once

#include <jni.h>

#include "thread/thread.h"

namespace ijen {

// Before any thread is made.
void start_jni(JavaVM* vm);
void create_jni_environment(Thread& thread);
void destroy_jni_environment(Thread& thread);

}  // namespace ijen
