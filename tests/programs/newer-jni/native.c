#include <jni.h>
#include <jvmti.h>

static jvmtiEnv* jvmti;

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* reserved) {
  return (*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION) == JNI_OK ? JNI_VERSION_21 : JNI_ERR;
}

JNIEXPORT jint JNICALL Java_Main_jniVersion(JNIEnv* env, jclass self) { return (*env)->GetVersion(env); }

JNIEXPORT jint JNICALL Java_Main_jvmtiVersion(JNIEnv* env, jclass self) {
  jint version = 0;
  (*jvmti)->GetVersionNumber(jvmti, &version);
  return version;
}

JNIEXPORT jboolean JNICALL Java_Main_isVirtual(JNIEnv* env, jclass self, jobject object) {
  return (*env)->IsVirtualThread(env, object);
}

JNIEXPORT jlong JNICALL Java_Main_utfLength(JNIEnv* env, jclass self, jstring text) {
#ifdef JNI_VERSION_24
  return (*env)->GetStringUTFLengthAsLong(env, text);
#else
  return -1;
#endif
}

/* Ten for each thread, and one for each group. */
JNIEXPORT jint JNICALL Java_Main_countChildren(JNIEnv* env, jclass self, jobject group) {
  jint thread_count = 0, group_count = 0;
  jthread* threads;
  jthreadGroup* groups;
  (*jvmti)->GetThreadGroupChildren(jvmti, group, &thread_count, &threads, &group_count, &groups);
  return 10 * thread_count + group_count;
}
