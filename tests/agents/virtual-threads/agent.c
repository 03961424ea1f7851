// Lets the program look at its own virtual threads as an agent would.
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static jvmtiEnv *jvmti;
static atomic_int starts, ends, breakpoints, breakpoints_on_virtual;

static void JNICALL on_start(jvmtiEnv *env, JNIEnv *jni, jthread thread) { ++starts; }
static void JNICALL on_end(jvmtiEnv *env, JNIEnv *jni, jthread thread) { ++ends; }

static void JNICALL on_breakpoint(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation at) {
    ++breakpoints;
    breakpoints_on_virtual += (*jni)->IsVirtualThread(jni, thread);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION_21);
    jvmtiCapabilities wanted = {.can_support_virtual_threads = 1, .can_suspend = 1, .can_access_local_variables = 1,
                                .can_generate_breakpoint_events = 1, .can_get_owned_monitor_info = 1};
    jvmtiEventCallbacks callbacks = {.VirtualThreadStart = on_start, .VirtualThreadEnd = on_end, .Breakpoint = on_breakpoint};
    if ((*jvmti)->AddCapabilities(jvmti, &wanted) != JVMTI_ERROR_NONE) return JNI_ERR;
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VIRTUAL_THREAD_START, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VIRTUAL_THREAD_END, NULL);
    return (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
}

JNIEXPORT jstring JNICALL Java_Main_events(JNIEnv *jni, jclass type) {
    char text[100];
    snprintf(text, sizeof text, "%d starts, %d ends, %d breakpoints, %d on virtual threads", starts, ends, breakpoints,
             breakpoints_on_virtual);
    return (*jni)->NewStringUTF(jni, text);
}

JNIEXPORT jint JNICALL Java_Main_ends(JNIEnv *jni, jclass type) { return ends; }
JNIEXPORT jint JNICALL Java_Main_suspend(JNIEnv *jni, jclass type, jthread thread) { return (*jvmti)->SuspendThread(jvmti, thread); }
JNIEXPORT jint JNICALL Java_Main_resume(JNIEnv *jni, jclass type, jthread thread) { return (*jvmti)->ResumeThread(jvmti, thread); }
JNIEXPORT jint JNICALL Java_Main_resumeAll(JNIEnv *jni, jclass type) { return (*jvmti)->ResumeAllVirtualThreads(jvmti, 0, NULL); }

JNIEXPORT jint JNICALL Java_Main_suspendAllBut(JNIEnv *jni, jclass type, jthread spared) {
    return (*jvmti)->SuspendAllVirtualThreads(jvmti, 1, &spared);
}

JNIEXPORT jint JNICALL Java_Main_state(JNIEnv *jni, jclass type, jthread thread) {
    jint state = -1;
    (*jvmti)->GetThreadState(jvmti, thread, &state);
    return state;
}

JNIEXPORT jint JNICALL Java_Main_monitorCount(JNIEnv *jni, jclass type, jthread thread) {
    jint count = -1;
    jobject *monitors;
    (*jvmti)->GetOwnedMonitorInfo(jvmti, thread, &count, &monitors);
    return count;
}

// The first local of each frame of Main.descend, newest first.
JNIEXPORT jstring JNICALL Java_Main_depths(JNIEnv *jni, jclass type, jthread thread) {
    jmethodID descend = (*jni)->GetStaticMethodID(jni, type, "descend", "(I)V");
    jvmtiFrameInfo frames[50];
    jint count = 0;
    (*jvmti)->GetStackTrace(jvmti, thread, 0, 50, frames, &count);
    char text[600] = "";
    for (int i = 0; i < count; i++) {
        jint value = -1;
        if (frames[i].method != descend) continue;
        (*jvmti)->GetLocalInt(jvmti, thread, i, 0, &value);
        sprintf(text + strlen(text), " %d", value);
    }
    return (*jni)->NewStringUTF(jni, text);
}

JNIEXPORT void JNICALL Java_Main_breakOnlyIn(JNIEnv *jni, jclass type, jthread thread) {
    (*jvmti)->SetBreakpoint(jvmti, (*jni)->GetStaticMethodID(jni, type, "step", "()V"), 0);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, thread);
}

JNIEXPORT void JNICALL Java_Main_store(JNIEnv *jni, jclass type, jthread thread, jlong value) {
    (*jvmti)->SetThreadLocalStorage(jvmti, thread, (void *) value);
}

JNIEXPORT jlong JNICALL Java_Main_stored(JNIEnv *jni, jclass type) {
    void *value = NULL;
    (*jvmti)->GetThreadLocalStorage(jvmti, NULL, &value);
    return (jlong) value;
}
