// Lets the program look at its virtual threads and their carriers, with HotSpot's extensions too.
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_Main_##name(JNIEnv *jni, jclass holder, ##__VA_ARGS__)

static jvmtiEnv *jvmti;
static jvmtiExtensionFunction get_carrier, get_virtual_thread;
static jvmtiEvent mount, unmount;
static jrawMonitorID monitor;
static atomic_int pops, is_in_native;
static char switches[500];
static atomic_int switches_length;

// With the name of the newest frame's method. One thread runs at a time.
static void note(const char *event, jthread thread) {
    jmethodID method;
    jlocation location;
    char *name = "nothing";
    if ((*jvmti)->GetFrameLocation(jvmti, thread, 0, &method, &location) == JVMTI_ERROR_NONE)
        (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
    switches_length += sprintf(switches + switches_length, "%s in %s, ", event, name);
}

static void JNICALL on_mount(jvmtiEnv *env, JNIEnv *jni, jthread thread) { note("mount", thread); }
static void JNICALL on_unmount(jvmtiEnv *env, JNIEnv *jni, jthread thread) { note("unmount", thread); }
static void JNICALL on_end(jvmtiEnv *env, JNIEnv *jni, jthread thread) { switches_length += sprintf(switches + switches_length, "end"); }
static void JNICALL on_pop(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jboolean thrown) { ++pops; }
static void JNICALL on_entry(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method) {}

static void set_mode(jvmtiEvent event, jboolean enables) {
    (*jvmti)->SetEventNotificationMode(jvmti, enables ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

static void find_extensions(void) {
    jint count;
    jvmtiExtensionFunctionInfo *functions;
    (*jvmti)->GetExtensionFunctions(jvmti, &count, &functions);
    for (int i = 0; i < count; i++) {
        if (strstr(functions[i].id, "GetCarrierThread")) get_carrier = functions[i].func;
        if (strstr(functions[i].id, "GetVirtualThread")) get_virtual_thread = functions[i].func;
    }
    jvmtiExtensionEventInfo *events;
    (*jvmti)->GetExtensionEvents(jvmti, &count, &events);
    for (int i = 0; i < count; i++) {
        if (strstr(events[i].id, "VirtualThreadMount")) mount = events[i].extension_event_index;
        if (strstr(events[i].id, "VirtualThreadUnmount")) unmount = events[i].extension_event_index;
    }
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION_21);
    jvmtiCapabilities wanted = {.can_support_virtual_threads = 1, .can_suspend = 1, .can_access_local_variables = 1,
                                .can_generate_frame_pop_events = 1, .can_generate_method_entry_events = 1};
    jvmtiEventCallbacks callbacks = {.VirtualThreadEnd = on_end, .FramePop = on_pop, .MethodEntry = on_entry};
    if ((*jvmti)->AddCapabilities(jvmti, &wanted) != JVMTI_ERROR_NONE) return JNI_ERR;
    find_extensions();
    (*jvmti)->SetExtensionEventCallback(jvmti, mount, (jvmtiExtensionEvent) on_mount);
    (*jvmti)->SetExtensionEventCallback(jvmti, unmount, (jvmtiExtensionEvent) on_unmount);
    (*jvmti)->CreateRawMonitor(jvmti, "held across a yield", &monitor);
    set_mode(JVMTI_EVENT_FRAME_POP, JNI_TRUE);
    return (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
}

NATIVE(jthread, carrierOf, jthread thread) {
    jthread carrier = NULL;
    get_carrier(jvmti, thread, &carrier);
    return carrier;
}

NATIVE(jthread, virtualThreadOn, jthread carrier) {
    jthread thread = NULL;
    get_virtual_thread(jvmti, carrier, &thread);
    return thread;
}

NATIVE(jint, suspend, jthread thread) { return (*jvmti)->SuspendThread(jvmti, thread); }
NATIVE(jint, resume, jthread thread) { return (*jvmti)->ResumeThread(jvmti, thread); }

NATIVE(jint, state, jthread thread) {
    jint state = -1;
    (*jvmti)->GetThreadState(jvmti, thread, &state);
    return state;
}

NATIVE(jint, frameCount, jthread thread) {
    jint count = -1;
    (*jvmti)->GetFrameCount(jvmti, thread, &count);
    return count;
}

// These give the error.
NATIVE(jint, getInt, jthread thread, jint depth, jint slot) {
    jint value;
    return (*jvmti)->GetLocalInt(jvmti, thread, depth, slot, &value);
}
NATIVE(jint, setInt, jthread thread, jint depth, jint slot) { return (*jvmti)->SetLocalInt(jvmti, thread, depth, slot, 0); }

// Of the frame below the newest.
NATIVE(jint, awaitPop, jthread thread) { return (*jvmti)->NotifyFramePop(jvmti, thread, 1); }
NATIVE(jint, pops) { return pops; }
NATIVE(void, seeEachCall, jboolean sees) { set_mode(JVMTI_EVENT_METHOD_ENTRY, sees); }

NATIVE(void, watchSwitches, jboolean watches) {
    if (watches) switches_length = 0;
    set_mode(mount, watches);
    set_mode(unmount, watches);
    set_mode(JVMTI_EVENT_VIRTUAL_THREAD_END, watches);
}

NATIVE(jstring, switches) {
    char copy[sizeof switches] = "";
    memcpy(copy, switches, switches_length);
    return (*jni)->NewStringUTF(jni, copy);
}

NATIVE(jint, enterRaw) { return (*jvmti)->RawMonitorEnter(jvmti, monitor); }
NATIVE(jint, exitRaw) { return (*jvmti)->RawMonitorExit(jvmti, monitor); }

JNIEXPORT void stay_in_native(void) {
    for (is_in_native = 1; is_in_native;) usleep(1000);
}
NATIVE(void, stayInNative) { stay_in_native(); }
NATIVE(jboolean, isInNative) { return is_in_native; }
NATIVE(void, leaveNative) { is_in_native = 0; }
