#include "recorder/private_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "jdk/entry.h"
#include "jni/native_call.h"
#include "loading/initialize.h"
#include "runtime/calls.h"
#include "thread/stack_walk.h"

namespace ijen::recorder {
namespace {

using OpenFunction = jint (*)(JNIEnv* env, jclass holder, jlong path, jint open_flags, jint mode);
constinit OpenFunction open_of_jdk = nullptr;

bool is_creating_dump(Thread& thread) {
  // Of java.nio.file, between the recorder and the system call.
  constexpr int kMostFrames = 16;
  const Running running(thread);
  int count = 0;
  for (const JavaFrame& frame : JavaStack(thread)) {
    const KnownClass holder = frame.method().holder->known_id;
    if (holder == KnownClass::WriteablePath || holder == KnownClass::WriteableUserPath) return true;
    if (++count == kMostFrames) break;
  }
  return false;
}

jint open_dumps_privately(JNIEnv* env, jclass holder, jlong path, jint open_flags, jint mode) {
  if ((open_flags & O_CREAT) != 0 && is_creating_dump(thread_of(env))) mode &= S_IRWXU;
  return open_of_jdk(env, holder, path, open_flags, mode);
}

}  // namespace

void make_repository_private(const std::string& path) { chmod(path.c_str(), S_IRWXU); }

// Java code writes a dump without a word to the VM. So this stands between it and the JDK's function that opens files.
Throws<> make_dumps_private(Thread& thread) {
  if (open_of_jdk != nullptr) return {};
  Method& method = TRY(known_method(thread, KnownMethod::UnixNativeDispatcher_open0))->current();
  TRY(initialize_class(thread, *method.holder));  // It loads the library.
  open_of_jdk = reinterpret_cast<OpenFunction>(TRY(jni_function_of(thread, method)));
  method.extras().jni_function = reinterpret_cast<void*>(open_dumps_privately);
  return {};
}

}  // namespace ijen::recorder
