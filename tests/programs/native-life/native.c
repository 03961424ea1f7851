#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static JavaVM *vm;

static jint bits_but_for_one(JNIEnv *env, jclass holder, jfloat number) {
  jint bits;
  memcpy(&bits, &number, sizeof bits);
  return number == -123 ? 7 : bits;
}

JNIEXPORT void JNICALL Java_Main_rebind(JNIEnv *env, jclass main, jclass holder) {
  const JNINativeMethod method = {"floatToRawIntBits", "(F)I", bits_but_for_one};
  (*env)->RegisterNatives(env, holder, &method, 1);
}

static void at_exit(void) {
  void *env;
  printf("GetEnv %d, ", (*vm)->GetEnv(vm, &env, JNI_VERSION_10));
  printf("attach %d, ", (*vm)->AttachCurrentThread(vm, &env, NULL));
  printf("detach %d\n", (*vm)->DetachCurrentThread(vm));
}

JNIEXPORT void JNICALL Java_Main_watchExit(JNIEnv *env, jclass main) {
  (*env)->GetJavaVM(env, &vm);
  atexit(at_exit);
}
