// Counts throws and catches.
#include <jvmti.h>
#include <stdio.h>

static jvmtiEnv *jvmti;
static long throws, catches;

static void JNICALL on_throw(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation at, jobject exception,
                             jmethodID catcher, jlocation handler) {
    ++throws;
}

static void JNICALL on_catch(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation at, jobject exception) {
    ++catches;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION_1_2);
    jvmtiEventCallbacks callbacks = {.Exception = on_throw, .ExceptionCatch = on_catch};
    (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities) {.can_generate_exception_events = 1});
    return (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
}

JNIEXPORT void JNICALL Java_Main_watch(JNIEnv *jni, jclass type, jboolean catches_too) {
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_EXCEPTION, NULL);
    if (catches_too) (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_EXCEPTION_CATCH, NULL);
    throws = catches = 0;
}

JNIEXPORT jlong JNICALL Java_Main_count(JNIEnv *jni, jclass type, jboolean of_catches) { return of_catches ? catches : throws; }
