/* Events that come from native code, from the loaders, from another thread and from the end of the VM. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static jvmtiEnv *ti;
static atomic_int freed;

#define SAY(...) (printf(__VA_ARGS__), putchar('\n'), fflush(stdout))
#define TI(function, ...) do { \
        jvmtiError error = (*ti)->function(ti, ##__VA_ARGS__); \
        if (error != JVMTI_ERROR_NONE) SAY(#function " failed with %d", error); \
    } while (0)

static const char *name(jmethodID method) {
    char *text = "?";
    TI(GetMethodName, method, &text, NULL, NULL);
    return text;
}

static void JNICALL on_read(jvmtiEnv *e, JNIEnv *env, jthread t, jmethodID method, jlocation at, jclass c, jobject o, jfieldID f) {
    SAY("%s at %d reads a field of %s", name(method), (int) at, o ? "an object" : "a class");
}

static void JNICALL on_write(jvmtiEnv *e, JNIEnv *env, jthread t, jmethodID method, jlocation at, jclass c, jobject o, jfieldID f,
                             char type, jvalue value) {
    SAY("%s writes %c %g", name(method), type, type == 'B' ? value.b : type == 'D' ? value.d : (*env)->GetStringLength(env, value.l));
}

static void JNICALL on_breakpoint(jvmtiEnv *e, JNIEnv *env, jthread t, jmethodID method, jlocation at) {
    SAY("stopped in %s", name(method));
    TI(ClearBreakpoint, method, at);
}

static void JNICALL on_throw(jvmtiEnv *e, JNIEnv *env, jthread t, jmethodID method, jlocation at, jobject o, jmethodID catcher, jlocation to) {
    if (strcmp(name(method), "fail") == 0) SAY("fail throws at %d to %s", (int) at, name(catcher));
}

static void JNICALL on_end(jvmtiEnv *e, JNIEnv *env, jthread thread) {
    jvmtiThreadInfo info;
    if ((*ti)->GetThreadInfo(ti, thread, &info) == JVMTI_ERROR_NONE && strcmp(info.name, "main") == 0) SAY("main ends");
}

/* It is slow, so that whoever asks finds it at work. */
static void JNICALL on_free(jvmtiEnv *e, jlong tag) { usleep(100), freed++; }
static void JNICALL on_dump(jvmtiEnv *e) { SAY("asked to dump"); }
static void JNICALL on_death(jvmtiEnv *e, JNIEnv *env) { SAY("freed %d by the end", freed); }

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (*vm)->GetEnv(vm, (void **) &ti, JVMTI_VERSION_11);
    jvmtiCapabilities wanted = {
        .can_tag_objects = 1, .can_generate_object_free_events = 1, .can_generate_field_access_events = 1,
        .can_generate_field_modification_events = 1, .can_generate_breakpoint_events = 1, .can_generate_exception_events = 1};
    TI(AddCapabilities, &wanted);
    jvmtiEventCallbacks callbacks = {
        .FieldAccess = on_read, .FieldModification = on_write, .Breakpoint = on_breakpoint, .Exception = on_throw,
        .ThreadEnd = on_end, .ObjectFree = on_free, .DataDumpRequest = on_dump, .VMDeath = on_death};
    TI(SetEventCallbacks, &callbacks, sizeof callbacks);
    for (size_t i = 0; i < sizeof callbacks / sizeof(void *); i++) {
        if (((void **) &callbacks)[i]) TI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_MIN_EVENT_TYPE_VAL + i, NULL);
    }
    return 0;
}

JNIEXPORT void JNICALL Java_Main_useFields(JNIEnv *env, jobject main, jstring value) {
    jclass type = (*env)->GetObjectClass(env, main);
    jfieldID small = (*env)->GetStaticFieldID(env, type, "small", "B"), real = (*env)->GetFieldID(env, type, "real", "D"),
             text = (*env)->GetFieldID(env, type, "text", "Ljava/lang/String;");
    TI(SetFieldAccessWatch, type, small);
    TI(SetFieldAccessWatch, type, real);
    TI(SetFieldModificationWatch, type, small);
    TI(SetFieldModificationWatch, type, real);
    TI(SetFieldModificationWatch, type, text);
    (*env)->SetStaticByteField(env, type, small, (*env)->GetStaticByteField(env, type, small) - 2);
    (*env)->SetDoubleField(env, main, real, (*env)->GetDoubleField(env, main, real) + 1.5);
    (*env)->SetObjectField(env, main, text, value);
    (*env)->GetObjectField(env, main, text);
}

JNIEXPORT void JNICALL Java_Main_breakIn(JNIEnv *env, jclass c, jclass loader) {
    TI(SetBreakpoint, (*env)->GetMethodID(env, loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"), 0);
}

JNIEXPORT void JNICALL Java_Main_fail(JNIEnv *env, jclass c) { (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/Error"), "it"); }
JNIEXPORT void JNICALL Java_Main_tag(JNIEnv *env, jclass c, jobject object) { TI(SetTag, object, 1); }

JNIEXPORT jint JNICALL Java_Main_takeFreed(JNIEnv *env, jclass c) {
    while (freed == 0) usleep(1000);
    TI(SetEventNotificationMode, JVMTI_DISABLE, JVMTI_EVENT_OBJECT_FREE, NULL);
    int count = atomic_exchange(&freed, 0);
    TI(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, NULL);
    return count;
}
