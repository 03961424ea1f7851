// Properties, logging, JNI's table, and what JVMTI says about itself.
#include "base/log.h"
#include "base/os.h"
#include "base/settings.h"
#include "jvmti/call.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

Error get_properties(Env& /*env*/, jint& count, char**& out) {
  std::vector<char*> keys;
  for (const SystemProperty& property : settings.properties) {
    if (!property.key.starts_with("jdk.module.")) keys.push_back(copy_of(property.key));
  }
  return give_array(count, out, keys);
}

Error get_property(Env& /*env*/, const char& key, char*& out) {
  const std::string* value = settings.property(&key);
  return value != nullptr ? give(out, copy_of(*value)) : JVMTI_ERROR_NOT_AVAILABLE;
}

// A null value only asks whether it could be set.
Error set_property(Env& /*env*/, const char& key, const char* value) {
  if (phase != JVMTI_PHASE_ONLOAD) return JVMTI_ERROR_WRONG_PHASE;
  if (settings.property(&key) == nullptr || std::string_view(&key).starts_with("java.vm."))
    return JVMTI_ERROR_NOT_AVAILABLE;
  if (value != nullptr) settings.set_property(&key, value);
  return kOk;
}

Error set_verbose(Env& /*env*/, jvmtiVerboseFlag flag, jboolean value) {
  auto set = [&](LogTag tag) { set_log_enabled(tag, value != JNI_FALSE); };
  switch (flag) {
    case JVMTI_VERBOSE_OTHER: return kOk;
    case JVMTI_VERBOSE_GC: set(LogTag::Gc); return kOk;
    case JVMTI_VERBOSE_JNI: set(LogTag::JniResolve); return kOk;
    case JVMTI_VERBOSE_CLASS:
      set(LogTag::ClassLoad);
      set(LogTag::ClassUnload);
      return kOk;
    default: return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
}

// All threads share it.
jniNativeInterface& jni_table_of(Call& call) {
  return *static_cast<jniNativeInterface*>(const_cast<void*>(call.thread.jni_functions));
}

Error get_jni_table(Call& call, jniNativeInterface*& out) {
  out = allocate_array<jniNativeInterface>(1);
  return give(*out, jni_table_of(call));
}

Error set_jni_table(Call& call, const jniNativeInterface& table) {
  // Word by word, since threads in native code go on calling through it.
  for (size_t i = 0; i < sizeof table / sizeof(void*); ++i)
    __atomic_store_n(reinterpret_cast<void**>(&jni_table_of(call)) + i, reinterpret_cast<void* const*>(&table)[i],
                     __ATOMIC_RELEASE);
  return kOk;
}

Error get_error_name(Env& /*env*/, Error error, char*& out) {
  if (error == kErrorUnsupportedOperation) return give(out, copy_of("JVMTI_ERROR_UNSUPPORTED_OPERATION"));
  switch (error) {
#define JVMTI_ERROR(name)  \
  case JVMTI_ERROR_##name: \
    return give(out, copy_of("JVMTI_ERROR_" #name));
#include "jvmti/errors.def"
#undef JVMTI_ERROR
    default: return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
}

Error get_processors(Env& /*env*/, jint& count) { return give(count, processor_count()); }
Error get_location_format(Env& /*env*/, jvmtiJlocationFormat& format) { return give(format, JVMTI_JLOCATION_JVMBCI); }

}  // namespace

void bind_system(Table& table) {
  bind_anywhere<get_properties>(table.GetSystemProperties);
  bind_anywhere<get_property>(table.GetSystemProperty);
  bind_anywhere<set_property>(table.SetSystemProperty);
  bind_anywhere<set_verbose>(table.SetVerboseFlag);
  bind<get_jni_table>(table.GetJNIFunctionTable);
  bind<set_jni_table>(table.SetJNIFunctionTable);
  bind_anywhere<get_error_name>(table.GetErrorName);
  bind_anywhere<get_processors>(table.GetAvailableProcessors);
  bind_anywhere<get_location_format>(table.GetJLocationFormat);
}

}  // namespace ijen::jvmti
