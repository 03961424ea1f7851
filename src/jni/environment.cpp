#include "jni/environment.h"

#include "base/flags.h"
#include "jni/checks.h"
#include "library/jni_versions.h"

namespace ijen {
namespace {

constinit jni::Table table{};
JavaVM* java_vm = nullptr;

}  // namespace

void start_jni(JavaVM* vm) {
  java_vm = vm;
  table.GetVersion = [](JNIEnv* /*env*/) -> jint { return known::newest_jni_version(); };
  table.GetJavaVM = [](JNIEnv* /*env*/, JavaVM** out) -> jint {
    *out = java_vm;
    return JNI_OK;
  };
  jni::bind_classes(table);
  jni::bind_registration(table);
  jni::bind_references(table);
  jni::bind_members(table);
  jni::bind_strings(table);
  jni::bind_arrays(table);
  if (flags.CheckJNICalls) jni::wrap_in_checks(table);
}

void create_jni_environment(Thread& thread) {
  thread.jni_functions = &table;
  thread.jni = new LocalRefs;
}

void destroy_jni_environment(Thread& thread) { delete std::exchange(thread.jni, nullptr); }

}  // namespace ijen
