/* Uses JVMTI as a profiler would. The process is short-lived, so what JVMTI hands out is not given back. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static JavaVM *vm;
static jvmtiEnv *ti;
static jrawMonitorID monitor;
static atomic_int pauses_begun, pauses_ended, hot_compiled, stubs, samples, exhaustions, lock_events[4], bound, agent_ran;

#define SAY(...) (printf(__VA_ARGS__), putchar('\n'), fflush(stdout))
#define TRY(function, ...) (*ti)->function(ti, ##__VA_ARGS__)
#define TI(function, ...) do { \
        jvmtiError error = TRY(function, ##__VA_ARGS__); \
        if (error != JVMTI_ERROR_NONE) SAY(#function " failed with %d", error); \
    } while (0)
#define REFUSED(function, ...) do { \
        char *name; \
        (*ti)->GetErrorName(ti, TRY(function, ##__VA_ARGS__), &name); \
        SAY(#function ": %s", name); \
    } while (0)

static const char *signature(jclass type) {
    char *text = "?";
    TRY(GetClassSignature, type, &text, NULL);
    return text;
}

static const char *name(jmethodID method) {
    char *text = "?";
    TRY(GetMethodName, method, &text, NULL, NULL);
    return text;
}

static void count_lock_event(JNIEnv *env, jobject object, int kind) {
    if (strcmp(signature((*env)->GetObjectClass(env, object)), "LMain$Lock;") == 0) lock_events[kind]++;
}

static void JNICALL on_wait(jvmtiEnv *e, JNIEnv *env, jthread t, jobject o, jlong timeout) { if (timeout == 1) count_lock_event(env, o, 0); }
static void JNICALL on_waited(jvmtiEnv *e, JNIEnv *env, jthread t, jobject o, jboolean late) { if (late) count_lock_event(env, o, 1); }
static void JNICALL on_contended(jvmtiEnv *e, JNIEnv *env, jthread t, jobject o) { count_lock_event(env, o, 2); }
static void JNICALL on_entered(jvmtiEnv *e, JNIEnv *env, jthread t, jobject o) { count_lock_event(env, o, 3); }
static void JNICALL on_pause(jvmtiEnv *e) { pauses_begun++; }
static void JNICALL on_pause_end(jvmtiEnv *e) { pauses_ended++; }
static void JNICALL on_stub(jvmtiEnv *e, const char *text, const void *start, jint size) { stubs++; }
static void JNICALL on_death(jvmtiEnv *e, JNIEnv *env) { SAY("VMDeath"); }

static void JNICALL on_code(jvmtiEnv *e, jmethodID method, jint size, const void *start, jint count, const jvmtiAddrLocationMap *map, const void *info) {
    if (size > 0 && strcmp(name(method), "hot") == 0) hot_compiled++;
}

static void JNICALL on_sample(jvmtiEnv *e, JNIEnv *env, jthread t, jobject o, jclass type, jlong size) {
    if (strcmp(signature(type), "[LMain$Base;") == 0 && size == 64) samples++;
}

static void JNICALL on_exhaustion(jvmtiEnv *e, JNIEnv *env, jint flags, const void *reserved, const char *text) {
    if (!exhaustions++) SAY("exhausted %d: %s", flags, text);
}

static void JNICALL on_bind(jvmtiEnv *e, JNIEnv *env, jthread t, jmethodID method, void *address, void **chosen) {
    if (env != NULL && strcmp(name(method), "summary") == 0) bound++;
}

static void JNICALL on_start(jvmtiEnv *e, JNIEnv *env) {
    jvmtiPhase phase;
    TI(GetPhase, &phase);
    SAY("VMStart in phase %d", phase);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *given, char *options, void *reserved) {
    vm = given;
    if (options != NULL || (*vm)->GetEnv(vm, (void **) &ti, JVMTI_VERSION_11) != JNI_OK) return 1;
    jvmtiCapabilities wanted = {
        .can_tag_objects = 1, .can_get_line_numbers = 1, .can_get_source_file_name = 1, .can_get_bytecodes = 1, .can_suspend = 1,
        .can_get_owned_monitor_stack_depth_info = 1, .can_get_current_contended_monitor = 1, .can_get_monitor_info = 1,
        .can_generate_monitor_events = 1, .can_generate_garbage_collection_events = 1, .can_generate_compiled_method_load_events = 1,
        .can_generate_sampled_object_alloc_events = 1, .can_generate_resource_exhaustion_heap_events = 1,
        .can_generate_native_method_bind_events = 1, .can_set_native_method_prefix = 1, .can_get_thread_cpu_time = 1};
    TI(AddCapabilities, &wanted);
    jvmtiEventCallbacks callbacks = {
        .MonitorWait = on_wait, .MonitorWaited = on_waited, .MonitorContendedEnter = on_contended, .MonitorContendedEntered = on_entered,
        .GarbageCollectionStart = on_pause, .GarbageCollectionFinish = on_pause_end, .CompiledMethodLoad = on_code,
        .DynamicCodeGenerated = on_stub, .SampledObjectAlloc = on_sample, .ResourceExhausted = on_exhaustion,
        .NativeMethodBind = on_bind, .VMStart = on_start, .VMDeath = on_death};
    TI(SetEventCallbacks, &callbacks, sizeof callbacks);
    for (size_t i = 0; i < sizeof callbacks / sizeof(void *); i++) {
        jvmtiEvent event = JVMTI_MIN_EVENT_TYPE_VAL + i;
        if (((void **) &callbacks)[i] && event != JVMTI_EVENT_SAMPLED_OBJECT_ALLOC) TI(SetEventNotificationMode, JVMTI_ENABLE, event, NULL);
    }
    TI(CreateRawMonitor, "test", &monitor);
    TI(SetNativeMethodPrefix, "wrapped_");
    jint count;
    jclass *classes;
    REFUSED(GetLoadedClasses, &count, &classes);
    return 0;
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *given) { SAY("Agent_OnUnload"); }

JNIEXPORT jint JNICALL Java_Main_answer(JNIEnv *env, jclass c) { return 41; }

JNIEXPORT void JNICALL Java_Main_describe(JNIEnv *env, jclass c, jclass type) {
    char *source, *text, *descriptor, *generic;
    jint status, modifiers, count, locals, arguments, lines;
    jfieldID *fields;
    unsigned char *code;
    jvmtiLineNumberEntry *table;
    TI(GetSourceFileName, type, &source);
    TI(GetClassStatus, type, &status);
    TI(GetClassModifiers, type, &modifiers);
    TI(GetClassFields, type, &count, &fields);
    TI(GetFieldName, type, fields[0], &text, &descriptor, NULL);
    SAY("%s from %s: status %d, modifiers %#x, %d field: %s %s", signature(type), source, status, modifiers, count, text, descriptor);
    jmethodID hot = (*env)->GetStaticMethodID(env, type, "hot", "(Ljava/util/List;J)I");
    TI(GetMethodName, hot, &text, &descriptor, &generic);
    TI(GetMaxLocals, hot, &locals);
    TI(GetArgumentsSize, hot, &arguments);
    TI(GetBytecodes, hot, &count, &code);
    TI(GetLineNumberTable, hot, &lines, &table);
    SAY("%s%s %s: %d locals, %d of arguments, %d bytes ending in %#x, %d lines from %d", text, descriptor, generic, locals, arguments,
        count, code[count - 1], lines, table[0].line_number);
    jobject module;
    TI(GetNamedModule, NULL, "java/util", &module);
    SAY("java.util is in Object's module: %d", (*env)->IsSameObject(env, module, (*env)->GetModule(env, (*env)->FindClass(env, "java/lang/Object"))));
}

JNIEXPORT void JNICALL Java_Main_refusals(JNIEnv *env, jclass c, jthread unstarted) {
    jint number;
    char *text;
    jvmtiFrameInfo frames[1];
    jvmtiEnv *other;
    REFUSED(GetClassStatus, unstarted, &number);
    REFUSED(GetClassStatus, c, NULL);
    REFUSED(GetMethodName, NULL, &text, NULL, NULL);
    REFUSED(GetFrameCount, c, &number);
    REFUSED(GetFrameCount, unstarted, &number);
    REFUSED(GetStackTrace, NULL, 2, 1, frames, &number);
    REFUSED(GetStackTrace, NULL, -3, 1, frames, &number);
    REFUSED(GetLocalInt, NULL, 1, 0, &number);
    REFUSED(GetObjectHashCode, NULL, &number);
    REFUSED(AddCapabilities, &(jvmtiCapabilities) {.can_generate_breakpoint_events = 1});
    REFUSED(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_EXCEPTION, NULL);
    REFUSED(SetEventNotificationMode, JVMTI_ENABLE, 1000, NULL);
    REFUSED(SetSystemProperty, "java.class.path", "x");
    REFUSED(AddToBootstrapClassLoaderSearch, "classes/Main.class");
    REFUSED(RawMonitorExit, monitor);
    SAY("a version to come: %d", (*vm)->GetEnv(vm, (void **) &other, JVMTI_VERSION_INTERFACE_JVMTI | 99 << 16));
    (*vm)->GetEnv(vm, (void **) &other, JVMTI_VERSION_1_0);
    SAY("a second to suspend: %d", (*other)->AddCapabilities(other, &(jvmtiCapabilities) {.can_suspend = 1}));
    SAY("disposed: %d", (*other)->DisposeEnvironment(other));
}

static char edges[32][64];
static int edge_count;

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag, jlong referrer_class_tag,
                                 jlong size, jlong *tag, jlong *referrer_tag, jint length, void *data) {
    if (kind != JVMTI_HEAP_REFERENCE_FIELD && kind != JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT) return 0;
    if (*tag == 0) *tag = *referrer_tag * 10 + info->field.index;
    sprintf(edges[edge_count++], "%ld -> %ld, kind %d, length %d", (long) *referrer_tag, (long) *tag, kind, length);
    return JVMTI_VISIT_OBJECTS;
}

static jint JNICALL on_field(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag, jlong *tag, jvalue value,
                             jvmtiPrimitiveType type, void *data) {
    if (type == JVMTI_PRIMITIVE_TYPE_INT && value.i == 5) sprintf(edges[edge_count++], "%ld has 5 at %d", (long) *tag, info->field.index);
    return 0;
}

static jint JNICALL on_array(jlong class_tag, jlong size, jlong *tag, jint count, jvmtiPrimitiveType type, const void *elements, void *data) {
    if (type == JVMTI_PRIMITIVE_TYPE_LONG) sprintf(edges[edge_count++], "%ld ends in %ld", (long) *tag, (long) ((const jlong *) elements)[count - 1]);
    return 0;
}

static jint JNICALL on_text(jlong class_tag, jlong size, jlong *tag, const jchar *text, jint length, void *data) {
    sprintf(edges[edge_count++], "%ld has %d letters from %c", (long) *tag, length, text[0]);
    return 0;
}

static jvmtiIterationControl JNICALL on_object(jlong class_tag, jlong size, jlong *tag, void *count) {
    ++*(int *) count;
    return JVMTI_ITERATION_CONTINUE;
}

JNIEXPORT void JNICALL Java_Main_graph(JNIEnv *env, jclass c, jobject root) {
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference, .primitive_field_callback = on_field,
                                    .array_primitive_value_callback = on_array, .string_primitive_value_callback = on_text};
    TI(SetTag, root, 1);
    TI(FollowReferences, 0, NULL, root, &callbacks, NULL);
    qsort(edges, edge_count, sizeof edges[0], (int (*)(const void *, const void *)) strcmp);
    for (int i = 0; i < edge_count; i++) SAY("  %s", edges[i]);
    TI(ForceGarbageCollection);
    jint count;
    jobject *objects;
    int tagged = 0;
    TI(GetObjectsWithTags, 1, &(jlong) {1}, &count, &objects, NULL);
    TI(IterateOverHeap, JVMTI_HEAP_OBJECT_TAGGED, on_object, &tagged);
    SAY("%d tagged, and %d is the root: %d", tagged, count, (*env)->IsSameObject(env, objects[0], root));
}

JNIEXPORT void JNICALL Java_Main_inspect(JNIEnv *env, jclass c, jthread thread, jobject lock) {
    jint state, count;
    jobject contended;
    jvmtiMonitorUsage usage;
    jvmtiMonitorStackDepthInfo *owned;
    jvmtiStackInfo *stacks;
    jvmtiThreadInfo info;
    jvmtiThreadGroupInfo group;
    jlong nanos;
    while (lock_events[2] == 0) usleep(1000);
    TI(SuspendThread, thread);
    REFUSED(SuspendThread, thread);
    TI(GetThreadState, thread, &state);
    TI(GetCurrentContendedMonitor, thread, &contended);
    TI(GetObjectMonitorUsage, lock, &usage);
    TI(GetThreadInfo, usage.owner, &info);
    TI(GetThreadGroupInfo, info.thread_group, &group);
    SAY("state %#x, wants the lock: %d, which %s of group %s holds %d time", state & ~JVMTI_THREAD_STATE_IN_NATIVE,
        (*env)->IsSameObject(env, contended, lock), info.name, group.name, usage.entry_count);
    TI(GetOwnedMonitorStackDepthInfo, NULL, &count, &owned);
    SAY("%d monitor at depth %d", count, owned[0].stack_depth);
    TI(GetThreadListStackTraces, 1, &thread, 10, &stacks);
    SAY("%d frames, from %s to %s", stacks->frame_count, name(stacks->frame_buffer[0].method), name(stacks->frame_buffer[stacks->frame_count - 1].method));
    TI(GetThreadCpuTime, NULL, &nanos);
    SAY("has used time: %d", nanos > 0);
    TI(ResumeThread, thread);
}

static void JNICALL run_agent(jvmtiEnv *e, JNIEnv *env, void *argument) {
    void *stored;
    TI(SetThreadLocalStorage, NULL, argument);
    TI(GetThreadLocalStorage, NULL, &stored);
    TI(RawMonitorEnter, monitor);
    SAY("the agent's thread has %s", (char *) stored);
    agent_ran = 1;
    TI(RawMonitorNotify, monitor);
    TI(RawMonitorExit, monitor);
}

JNIEXPORT void JNICALL Java_Main_agentThread(JNIEnv *env, jclass c, jthread thread) {
    TI(RawMonitorEnter, monitor);
    TI(RawMonitorEnter, monitor);
    TI(RunAgentThread, thread, run_agent, "its argument", JVMTI_THREAD_NORM_PRIORITY);
    while (!agent_ran) TI(RawMonitorWait, monitor, 0);
    TI(RawMonitorExit, monitor);
    TI(RawMonitorExit, monitor);
}

JNIEXPORT void JNICALL Java_Main_sample(JNIEnv *env, jclass c, jboolean on) {
    TI(SetHeapSamplingInterval, 64 * 1024);
    TI(SetEventNotificationMode, on ? JVMTI_ENABLE : JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}

JNIEXPORT void JNICALL Java_Main_summary(JNIEnv *env, jclass c) {
    TI(GenerateEvents, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    for (int i = 0; i < 60000 && !hot_compiled; i++) usleep(1000);
    SAY("lock events %d %d %d %d", lock_events[0], lock_events[1], lock_events[2], lock_events[3]);
    SAY("pauses %d, compiled %d, stubs %d, bound %d", pauses_begun > 1 && pauses_ended > 1, hot_compiled > 0, stubs > 0, bound);
    /* 64 MB at one for each 64 KB. */
    SAY("about a thousand samples: %d", samples > 700 && samples < 1300);
}
