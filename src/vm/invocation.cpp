// The JNI invocation API: how the launcher, or any program, makes a VM and joins threads to it.
#include "base/flags.h"
#include "jdk/entry.h"
#include "jvmti/agents.h"
#include "library/jni_versions.h"
#include "object/observer.h"
#include "object/vm_events.h"
#include "runtime/threads.h"
#include "vm/aot_options.h"
#include "vm/boot.h"
#include "vm/options.h"
#include "vm/shutdown.h"

namespace ijen {
namespace {

enum class Life : uint8_t { Unborn, Starting, Alive, Ended };
std::atomic<Life> life = Life::Unborn;
thread_local constinit bool is_creator = false;

bool can_be_entered() { return (life == Life::Starting || life == Life::Alive) && !has_halted_vm; }

jint attach(void** env, const JavaVMAttachArgs* arguments, bool daemon) {
  if (!can_be_entered()) return JNI_ERR;
  Thread* thread = Thread::current();
  if (thread == nullptr) {
    // An agent's threads may come before the VM is alive, but not before its class library can make a Thread.
    if (!jvmti::is_class_library_up()) return JNI_ERR;
    thread = adopt_os_thread();
    if (thread == nullptr) return JNI_ENOMEM;
    const bool described = arguments != nullptr && known::is_supported_jni_version(arguments->version);
    std::optional<std::string_view> name;
    if (described && arguments->name != nullptr) name = arguments->name;
    if (!create_thread_object(*thread, name, handle_of(*thread, described ? arguments->group : nullptr), daemon).ok()) {
      thread->exception = nullptr;
      end_current_thread(*thread);
      return JNI_ERR;
    }
    if (events::is_wanted<events::ThreadStarting>()) events::report(events::ThreadStarting{*thread});
    if (is_observed(Notice::Threads)) observer->thread_started(*thread);
    thread->stop_running();
  }
  *env = env_of(*thread);
  return JNI_OK;
}

jint attach_user(JavaVM* /*vm*/, void** env, void* arguments) {
  return attach(env, static_cast<JavaVMAttachArgs*>(arguments), false);
}
jint attach_daemon(JavaVM* /*vm*/, void** env, void* arguments) {
  return attach(env, static_cast<JavaVMAttachArgs*>(arguments), true);
}

jint detach(JavaVM* /*vm*/) {
  Thread* thread = Thread::current();
  if (!can_be_entered()) return JNI_ERR;
  if (thread == nullptr) return JNI_OK;
  if (thread->anchor.frame != nullptr) return JNI_ERR;
  thread->start_running();
  end_current_thread(*thread);
  return JNI_OK;
}

jint get_environment(JavaVM* /*vm*/, void** env, jint version) {
  if (jvmti::is_version_of_jvmti(version)) return jvmti::create_environment(env, version);
  Thread* thread = can_be_entered() ? Thread::current() : nullptr;
  *env = thread != nullptr && known::is_supported_jni_version(version) ? env_of(*thread) : nullptr;
  if (*env != nullptr) return JNI_OK;
  return thread == nullptr ? JNI_EDETACHED : JNI_EVERSION;
}

jint destroy(JavaVM* /*vm*/) {
  const JavaVMAttachArgs arguments{JNI_VERSION_10, const_cast<char*>("DestroyJavaVM"), nullptr};
  void* env = nullptr;
  if (const jint status = attach(&env, &arguments, false); status != JNI_OK) return status;
  Thread& thread = *Thread::current();
  if (thread.anchor.frame != nullptr) return JNI_ERR;
  thread.start_running();
  shut_down(thread);
  life = Life::Ended;
  thread.unbind();
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kFunctions{nullptr,     nullptr, nullptr,         destroy,
                                         attach_user, detach,  get_environment, attach_daemon};
constinit JavaVM the_vm{&kFunctions};

}  // namespace

IJEN_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* args) {
  const auto version = load_unaligned<jint>(args);
  if (version != JNI_VERSION_1_1) return known::is_supported_jni_version(version) ? JNI_OK : JNI_ERR;
  // The launcher asks with the structure of JDK 1.1, to learn how large a stack to give the main thread.
  constexpr int kStackSizeOffset = 24;
  store_unaligned<jint>(args, JNI_VERSION_1_2);
  store_unaligned(static_cast<uint8_t*>(args) + kStackSizeOffset, static_cast<jint>(flags.ThreadStackSize * KiB));
  return JNI_ERR;
}

IJEN_EXPORT jint JNI_CreateJavaVM(JavaVM** pvm, void** penv, void* args) {
  if (Life seen = Life::Unborn; !life.compare_exchange_strong(seen, Life::Starting)) {
    return seen == Life::Ended ? JNI_ERR : JNI_EEXIST;
  }
  std::optional<OptionError> error = parse_options(*static_cast<JavaVMInitArgs*>(args));
  if (!error) error = obey_aot_options();
  if (error) {
    life = Life::Unborn;
    return error->report();
  }
  is_creator = true;
  Thread& thread = boot(&the_vm);
  life = Life::Alive;
  thread.stop_running();
  *pvm = &the_vm;
  *penv = env_of(thread);
  return JNI_OK;
}

IJEN_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize room, jsize* count) {
  // Agents and libraries ask while the VM starts. Any other thread is shown it only once it is ready.
  const bool is_inside = is_creator || Thread::current() != nullptr;
  const bool exists = life == Life::Alive || (life == Life::Starting && is_inside);
  if (count != nullptr) *count = exists ? 1 : 0;
  if (exists && room > 0) *vms = &the_vm;
  return JNI_OK;
}

}  // namespace ijen
