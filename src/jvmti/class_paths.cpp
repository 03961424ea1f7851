// Adding to what the boot loader and the system loader search.
#include <fcntl.h>
#include <unistd.h>

#include "base/settings.h"
#include "jdk/libraries.h"
#include "jvmti/call.h"
#include "loading/boot_loader.h"
#include "loading/loader.h"
#include "loading/resolve.h"
#include "object/dispatch.h"
#include "runtime/calls.h"

namespace ijen::jvmti {
namespace {

std::string joined(const std::string* path, std::string_view more) {
  return path != nullptr && !path->empty() ? fmt::format("{}:{}", *path, more) : std::string(more);
}

// Once the VM runs, only a jar may be added. One may have a script in front, so it is known by the record at its end.
Error check_jar(const char* path) {
  constexpr off_t kLongestEnd = 22 + UINT16_MAX;
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::string end(kLongestEnd, '\0');
  const ssize_t size =
      pread(descriptor, end.data(), end.size(), std::max<off_t>(lseek(descriptor, 0, SEEK_END) - kLongestEnd, 0));
  close(descriptor);
  return size > 0 && end.find("PK\5\6") != std::string::npos ? kOk : JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

Error add_to_boot_search(Env& /*env*/, const char& path) {
  if (phase == JVMTI_PHASE_ONLOAD) {
    settings.boot_class_path_append = joined(&settings.boot_class_path_append, &path);
    settings.set_property("jdk.boot.class.path.append", settings.boot_class_path_append);
    return kOk;
  }
  if (phase != JVMTI_PHASE_LIVE) return JVMTI_ERROR_WRONG_PHASE;
  JVMTI_TRY(check_jar(&path));
  append_to_boot_path(&path);
  return kOk;
}

Error add_to_system_search(Env& env, const char& path) {
  if (phase == JVMTI_PHASE_ONLOAD) {
    settings.set_property("java.class.path", joined(settings.property("java.class.path"), &path));
    return kOk;
  }
  if (phase != JVMTI_PHASE_LIVE) return JVMTI_ERROR_WRONG_PHASE;
  JVMTI_TRY(conversion::check_thread_and_env(&env, Can::Always));
  JVMTI_TRY(check_jar(&path));
  Call call(env, *Thread::current());
  const Handle<> loader = call.root(system_loader()->object());
  // A system loader of the program's own may offer the same method as the JDK's.
  constexpr KnownMethod kAppend = KnownMethod::AppClassLoader_appendToClassPathForInstrumentation;
  Method* append = lookup_method(loader->klass(), Name(known::name_of(kAppend)), Name(known::descriptor_of(kAppend)));
  if (append == nullptr || append->is_static()) return JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
  const Handle<> text = call.root(new_platform_string(call.thread, &path).take());
  return text && call_java(call.thread, *append, {loader, text}).ok() ? kOk : JVMTI_ERROR_INTERNAL;
}

}  // namespace

void bind_class_paths(Table& table) {
  bind_anywhere<add_to_boot_search>(table.AddToBootstrapClassLoaderSearch);
  bind_anywhere<add_to_system_search>(table.AddToSystemClassLoaderSearch);
}

}  // namespace ijen::jvmti
