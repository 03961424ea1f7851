// A small profiler that works as async-profiler does. It signals each thread but the main one 10,000 times a second.
// It prints each stack that AsyncGetCallTrace gave, and each chain of inlined methods that CompiledMethodLoad told of.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <jvmti.h>
#include <jvmticmlr.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { kDepth = 4, kMostSamples = 10000, kBciOfNativeMethod = -3, kNanosBetweenSamples = 100000 };

typedef struct {
  jint bci;
  jmethodID method;
} Frame;

typedef struct {
  JNIEnv* env;
  jint count;
  Frame* frames;
} Trace;

static struct {
  jint count;
  Frame frames[kDepth];
} samples[kMostSamples];
static atomic_uint sample_count;
static atomic_bool has_ended;
static void (*get_call_trace)(Trace*, jint, void*);
static JavaVM* java_vm;
static FILE* out;
static _Thread_local __attribute__((tls_model("initial-exec"))) timer_t own_timer;
static _Thread_local __attribute__((tls_model("initial-exec"))) int has_just_failed;
static pid_t main_thread;

// It keeps the newest samples of threads that are not in native methods, and says when it has enough.
static void on_signal(int number, siginfo_t* signal, void* context) {
  Frame frames[kDepth];
  Trace trace = {.frames = frames};
  if (has_ended || (*java_vm)->GetEnv(java_vm, (void**)&trace.env, JNI_VERSION_1_6) != JNI_OK) return;
  get_call_trace(&trace, kDepth, context);
  if (trace.count == 0 || (trace.count > 0 && frames[0].bci == kBciOfNativeMethod)) return;
  // A thread that waits for a lock of the VM fails in the same place for as long as a busy machine makes it wait.
  const int is_repeated_failure = trace.count < 0 && has_just_failed;
  has_just_failed = trace.count < 0;
  if (is_repeated_failure) return;
  const unsigned index = sample_count++;
  samples[index % kMostSamples].count = trace.count;
  memcpy(samples[index % kMostSamples].frames, frames, sizeof frames);
  if (index == kMostSamples && write(STDOUT_FILENO, "enough\n", strlen("enough\n")) < 0) abort();
}

static void JNICALL on_thread_start(jvmtiEnv* jvmti, JNIEnv* env, jthread thread) {
  // Its waits for the compiler, as it warms up, would count for whichever method has asked.
  if (gettid() == main_thread) return;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = gettid()};
  const struct itimerspec times = {{0, kNanosBetweenSamples}, {0, kNanosBetweenSamples}};
  if (timer_create(CLOCK_MONOTONIC, &event, &own_timer) != 0 || timer_settime(own_timer, 0, &times, NULL) != 0) abort();
}

static void JNICALL on_thread_end(jvmtiEnv* jvmti, JNIEnv* env, jthread thread) {
  if (own_timer != NULL) timer_delete(own_timer);
}

static void print_method(jvmtiEnv* jvmti, jmethodID method) {
  char* name = NULL;
  fprintf(out, " %s", (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL) == JVMTI_ERROR_NONE ? name : "gone");
  (*jvmti)->Deallocate(jvmti, (unsigned char*)name);
}

static void JNICALL on_code(jvmtiEnv* jvmti, jmethodID method, jint size, const void* start, jint map_length,
                            const jvmtiAddrLocationMap* map, const void* info) {
  const char* end = (const char*)start + size;
  for (int i = 0; i < map_length; ++i) {
    if (map[i].start_address < (i > 0 ? map[i - 1].start_address : start) || map[i].start_address > (void*)end) abort();
  }
  const jvmtiCompiledMethodLoadInlineRecord* record = info;
  if (record->header.kind != JVMTI_CMLR_INLINE_INFO) abort();
  for (const PCStackInfo* stack = record->pcinfo; stack < record->pcinfo + record->numpcs; ++stack) {
    if (stack->methods[stack->numstackframes - 1] != method) abort();
    if (stack->numstackframes == 1 || has_ended) continue;
    flockfile(out);
    fprintf(out, "inlined");
    for (int i = 0; i < stack->numstackframes; ++i) print_method(jvmti, stack->methods[i]);
    fprintf(out, "\n");
    funlockfile(out);
  }
}

static void JNICALL on_death(jvmtiEnv* jvmti, JNIEnv* env) {
  has_ended = 1;
  for (unsigned i = 0; i < sample_count && i < kMostSamples; ++i) {
    flockfile(out);
    fprintf(out, samples[i].count < 0 ? "failed" : "stack");
    for (int depth = 0; depth < samples[i].count; ++depth) print_method(jvmti, samples[i].frames[depth].method);
    fprintf(out, "\n");
    funlockfile(out);
  }
  fflush(out);
}

// The option is the file to write.
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  jvmtiEnv* jvmti = NULL;
  java_vm = vm;
  main_thread = gettid();
  out = fopen(options, "w");
  *(void**)&get_call_trace = dlsym(dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD), "AsyncGetCallTrace");
  if (out == NULL || get_call_trace == NULL || (*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
    return JNI_ERR;
  const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(SIGPROF, &action, NULL);

  const jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1};
  const jvmtiEventCallbacks callbacks = {
      .ThreadStart = on_thread_start, .ThreadEnd = on_thread_end, .CompiledMethodLoad = on_code, .VMDeath = on_death};
  const jvmtiEvent events[] = {JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END, JVMTI_EVENT_COMPILED_METHOD_LOAD,
                               JVMTI_EVENT_VM_DEATH};
  (*jvmti)->AddCapabilities(jvmti, &capabilities);
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  for (size_t i = 0; i < sizeof events / sizeof *events; ++i)
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
  return JNI_OK;
}
