#include <jni.h>
#include <pthread.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

static jmethodID twice(JNIEnv *env, jclass main) { return JNI(GetStaticMethodID, main, "twice", "(ILjava/lang/Object;)I"); }

JNIEXPORT jint JNICALL Java_Main_behave(JNIEnv *env, jclass main, jobject object, jintArray numbers, jstring text) {
  jint *copy = JNI(GetIntArrayElements, numbers, NULL);
  copy[0] = 10;
  JNI(ReleaseIntArrayElements, numbers, copy, JNI_COMMIT);
  copy[0] = 11;
  JNI(ReleaseIntArrayElements, numbers, copy, JNI_ABORT);
  jint *direct = JNI(GetPrimitiveArrayCritical, numbers, NULL);
  direct[1] = 20;
  JNI(ReleasePrimitiveArrayCritical, numbers, direct, 0);
  const char *letters = JNI(GetStringUTFChars, text, NULL);
  JNI(SetStaticLongField, main, JNI(GetStaticFieldID, main, "total", "J"), (jlong)strlen(letters));
  JNI(ReleaseStringUTFChars, text, letters);
  const jint number = JNI(GetIntField, object, JNI(GetFieldID, main, "number", "I"));
  return JNI(CallStaticIntMethod, main, twice(env, main), number, text);
}

JNIEXPORT void JNICALL Java_Main_breakRules(JNIEnv *env, jclass main, jintArray numbers) {
  JNI(CallStaticIntMethod, main, twice(env, main), 1, NULL);
  JNI(GetVersion);
  JNI(FindClass, "Absent");
  JNI(GetVersion);
  JNI(ExceptionClear);
  void *direct = JNI(GetPrimitiveArrayCritical, numbers, NULL);
  JNI(GetArrayLength, numbers);
  JNI(ReleasePrimitiveArrayCritical, numbers, direct, 0);
  JNI(FindClass, "LMain;");
}

static void *intrude(void *given) {
  JNIEnv *env = given;
  JNI(GetVersion);
  return NULL;
}

JNIEXPORT jobject JNICALL Java_Main_err(JNIEnv *env, jclass main, jstring name, jobject object, jintArray numbers, jstring text) {
  const char *mistake = JNI(GetStringUTFChars, name, NULL);
  jfieldID number = JNI(GetFieldID, main, "number", "I"), total = JNI(GetStaticFieldID, main, "total", "J");
  jmethodID get = JNI(GetMethodID, main, "get", "()I");
  jobject global = JNI(NewGlobalRef, object), deleted = JNI(NewLocalRef, object);
  jint *copy = JNI(GetIntArrayElements, numbers, NULL);
  JNI(PushLocalFrame, 1);
  jobject popped = JNI(NewLocalRef, object);
  JNI(PopLocalFrame, NULL);
  JNI(DeleteLocalRef, deleted);
#define IS(wanted) (strcmp(mistake, wanted) == 0)
  if (IS("deleted local")) JNI(GetObjectClass, deleted);
  if (IS("popped local")) JNI(GetObjectClass, popped);
  if (IS("deleted global")) JNI(DeleteGlobalRef, global), JNI(DeleteGlobalRef, global);
  if (IS("global as local")) JNI(DeleteLocalRef, global);
  if (IS("null class")) JNI(GetSuperclass, NULL);
  if (IS("object as class")) JNI(GetMethodID, object, "get", "()I");
  if (IS("object as string")) JNI(GetStringLength, object);
  if (IS("array of another type")) JNI(GetLongArrayElements, numbers, NULL);
  if (IS("field of another type")) JNI(GetLongField, object, number);
  if (IS("static field as instance")) JNI(GetLongField, object, total);
  if (IS("field of another class")) JNI(SetIntField, text, number, 1);
  if (IS("method of another class")) JNI(CallIntMethod, text, get);
  if (IS("instance method as static")) JNI(CallStaticIntMethod, main, get);
  if (IS("deleted argument")) JNI(CallStaticIntMethod, main, twice(env, main), 1, deleted);
  if (IS("write past the end")) copy[3] = 0, JNI(ReleaseIntArrayElements, numbers, copy, 0);
  if (IS("second release")) JNI(ReleaseIntArrayElements, numbers, copy, 0), JNI(ReleaseIntArrayElements, numbers, copy, 0);
  if (IS("wrong release")) JNI(ReleaseStringChars, name, (const jchar *)mistake);
  if (IS("no throwable")) JNI(ThrowNew, main, "");
  pthread_t other;
  if (IS("other thread") && pthread_create(&other, NULL, intrude, env) == 0) pthread_join(other, NULL);
  return IS("deleted result") ? deleted : NULL;
}
