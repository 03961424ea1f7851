// host LIBJVM METHOD OPTION...: calls that method of Main, and then makes many local references.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#ifdef LARGE
char large_array[1200u << 20];  // As a Fortran program has. It takes the first gigabyte of addresses.
#endif

static JavaVM *vm;

static void *visit_with_signals_blocked(void *unused) {
  sigset_t mask;
  sigfillset(&mask);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  JNIEnv *env;
  (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
  jobject first = (*env)->NewStringUTF(env, "text"), last = first;
  for (int i = 0; i < 1000000; i++) last = (*env)->NewLocalRef(env, last);
  printf("a million local references: %d\n", (*env)->IsSameObject(env, first, last));
  (*vm)->DetachCurrentThread(vm);
  pthread_sigmask(SIG_SETMASK, NULL, &mask);
  printf("the thread has its mask again: %d\n", sigismember(&mask, SIGSEGV));
  return unused;
}

int main(int count, char **arguments) {
  JavaVMOption options[8];
  for (int i = 3; i < count; i++) options[i - 3].optionString = arguments[i];
  JavaVMInitArgs init = {JNI_VERSION_10, count - 3, options, JNI_FALSE};
  jint (*create)(JavaVM **, JNIEnv **, void *) = dlsym(dlopen(arguments[1], RTLD_NOW), "JNI_CreateJavaVM");
  JNIEnv *env;
  if (create(&vm, &env, &init) != JNI_OK) return 2;
  // Without the right to lock so much, nothing is locked.
  if (strcmp(arguments[2], "resident") == 0) mlockall(MCL_CURRENT | MCL_FUTURE);
  jclass main_class = (*env)->FindClass(env, "Main");
  (*env)->CallStaticVoidMethod(env, main_class, (*env)->GetStaticMethodID(env, main_class, arguments[2], "()V"));
  (*env)->ExceptionDescribe(env);
  if (strcmp(arguments[2], "threads") == 0) {
    pthread_t visitor;
    pthread_create(&visitor, NULL, visit_with_signals_blocked, NULL);
    pthread_join(visitor, NULL);
  }
  return (*vm)->DestroyJavaVM(vm);
}
