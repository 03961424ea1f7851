#include <jni.h>

JNIEXPORT void JNICALL Java_Workloads_makeAndDeleteGlobalReferences(JNIEnv* env, jclass unused, jobject object,
                                                                    jint count) {
  (void)unused;
  for (jint i = 0; i < count; i++) (*env)->DeleteGlobalRef(env, (*env)->NewGlobalRef(env, object));
}
