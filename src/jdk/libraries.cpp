#include "jdk/libraries.h"

#include <dlfcn.h>

#include <algorithm>

#include "base/float_mode.h"
#include "base/log.h"
#include "base/settings.h"
#include "jdk/exports.h"
#include "library/jni_versions.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

const char* loader_error() {
  const char* reason = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread.
  return reason != nullptr ? reason : "unknown error";
}

void* open_libjava() {
  const std::string path = settings.java_home + "/lib/libjava.so";
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  if (library == nullptr) {
    write_console(
        Console::Out,
        fmt::format("Error occurred during initialization of VM\nUnable to load native library: {}\n", loader_error()));
    exit_after_failure();
  }
  return library;
}

Throws<> report_load_failure(Thread& thread, const char* path, const char* reason) {
  return raise(thread, JavaError::UnsatisfiedLink, "{}: {}", path, reason);
}

}  // namespace

void* libjava() {
  static void* const library = open_libjava();
  return library;
}

Throws<Ref<>> new_platform_string(Thread& thread, const std::string& text) {
  if (std::all_of(text.begin(), text.end(), [](char byte) { return static_cast<uint8_t>(byte) < 0x80; })) {
    return new_string(thread, text);
  }
  const auto decode = reinterpret_cast<jstring (*)(JNIEnv*, const char*)>(dlsym(libjava(), "JNU_NewStringPlatform"));
  require(decode != nullptr, "libjava has no JNU_NewStringPlatform");
  const LocalFrame frame(thread);
  jstring decoded = nullptr;
  {
    const Stopped stopped(thread);
    decoded = decode(env_of(thread), text.c_str());
  }
  if (thread.has_exception()) return Thrown{};
  return handle_of(thread, decoded).get();
}

Throws<std::string> to_platform_text(Thread& thread, Handle<> string) {
  using Encode = char* (*)(JNIEnv*, jstring, jboolean*);
  const auto encode = reinterpret_cast<Encode>(dlsym(libjava(), "JNU_GetStringPlatformChars"));
  require(encode != nullptr, "libjava has no JNU_GetStringPlatformChars");
  const LocalFrame frame(thread);
  auto* const given = static_cast<jstring>(new_local_ref(thread, string));
  char* encoded = nullptr;
  {
    const Stopped stopped(thread);
    encoded = encode(env_of(thread), given, nullptr);
  }
  if (encoded == nullptr) return Thrown{};
  std::string text = encoded;
  std::free(encoded);
  return text;
}

// The caller is in native code and stays there, as a library's constructors may take any time.
IJEN_EXPORT void* JVM_LoadLibrary(const char* path, jboolean raises_on_failure) {
  const FloatMode float_mode = FloatMode::current();
  void* library = dlopen(path, RTLD_LAZY);
  float_mode.apply();  // A library that was linked with -ffast-math changes it as it loads.
  if (library == nullptr && raises_on_failure != JNI_FALSE)
    from_current_thread<report_load_failure>(path, loader_error());
  return library;
}

// For libjimage, when it meets a compressed image.
IJEN_EXPORT void* JVM_LoadZipLibrary() { return dlopen((settings.java_home + "/lib/libzip.so").c_str(), RTLD_LAZY); }

IJEN_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
IJEN_EXPORT void* JVM_FindLibraryEntry(void* library, const char* name) { return dlsym(library, name); }

IJEN_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
  return known::is_supported_jni_version(version) ? JNI_TRUE : JNI_FALSE;
}

}  // namespace ijen
