#include <jni.h>
#include <stdio.h>

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* reserved) {
  puts("library loaded");
  fflush(stdout);
  return JNI_VERSION_1_8;
}

JNIEXPORT void JNI_OnUnload(JavaVM* vm, void* reserved) {
  puts("library unloaded");
  fflush(stdout);
}

JNIEXPORT void JNICALL Java_Main_callWhilePending(JNIEnv* env, jclass self, jthrowable pending, jclass element,
                                                  jclass instantiated, jbooleanArray made) {
  static char memory[1];
  (*env)->Throw(env, pending);
  const jboolean results[] = {
      (*env)->NewDirectByteBuffer(env, memory, sizeof memory) != NULL,
      (*env)->NewObjectArray(env, 1, element, NULL) != NULL,
      (*env)->AllocObject(env, instantiated) != NULL,
  };
  (*env)->SetBooleanArrayRegion(env, made, 0, sizeof results, results);
}

JNIEXPORT void JNICALL Java_Main_throwNew(JNIEnv* env, jclass self, jclass type) {
  (*env)->ThrowNew(env, type, "message");
}

JNIEXPORT void JNICALL Java_Main_leakReferences(JNIEnv* env, jclass self, jint count) {
  while (count-- > 0 && (*env)->NewLocalRef(env, self) != NULL) {
  }
}

JNIEXPORT void JNICALL Java_Main_recurse(JNIEnv* env, jclass self) {
  (*env)->CallStaticVoidMethod(env, self, (*env)->GetStaticMethodID(env, self, "recurse", "()V"));
}
