#include <jni.h>
#include <sys/mman.h>

// The buffer claims twice as many bytes as may be touched, like the view of a C string whose length is unknown.
JNIEXPORT jobject JNICALL Java_Main_mapFirstHalf(JNIEnv* env, jclass main, jint half) {
  char* start = mmap(NULL, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start, half, PROT_READ | PROT_WRITE);
  return (*env)->NewDirectByteBuffer(env, start, 2 * half);
}
