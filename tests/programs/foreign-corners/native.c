#include <errno.h>
#include <jni.h>

long call_with(long (*function)(long), long value) { return function(value); }

// Its pointers come after more arguments than Java code passes in registers.
long add_far(long a, double b, long c, float d, const int* first, long e, long f, const int* second, const int* third) {
  errno = *third;
  return a + (long)b + c + (long)d + *first + e + f + *second;
}

int low_half(long value) { return (int)value; }

static JavaVM* vm;

jint JNI_OnLoad(JavaVM* given, void* reserved) {
  vm = given;
  return JNI_VERSION_10;
}

void throw_through_jni(void) {
  JNIEnv* env;
  (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10);
  (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/ArithmeticException"), "from C");
}

// Gives the length of a string that only a local reference has kept through a collection.
int use_local_references(void) {
  JNIEnv* env;
  (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10);
  jstring text = (*env)->NewStringUTF(env, "kept");
  jclass system = (*env)->FindClass(env, "java/lang/System");
  (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "gc", "()V"));
  int length = (*env)->ExceptionCheck(env) ? -1 : (*env)->GetStringLength(env, text);
  (*env)->DeleteLocalRef(env, text);
  (*env)->DeleteLocalRef(env, system);
  return length;
}
