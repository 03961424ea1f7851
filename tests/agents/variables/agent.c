#include <jvmti.h>

static jvmtiEnv *jvmti;

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  const jvmtiCapabilities wanted = {.can_access_local_variables = 1};
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION) != JNI_OK) return JNI_ERR;
  return (*jvmti)->AddCapabilities(jvmti, &wanted);
}

JNIEXPORT jint JNICALL Java_Main_read(JNIEnv *env, jclass main, jint slot) {
  jint value = 0;
  return (*jvmti)->GetLocalInt(jvmti, NULL, 2, slot, &value) == JVMTI_ERROR_INVALID_SLOT ? -1 : value;
}
