#include "jdk/upcalls.h"

#include <pthread.h>
#include <map>
#include <memory>

#include "base/fatal.h"
#include "base/float_mode.h"
#include "base/log.h"
#include "code/code.h"
#include "execution/foreign_signatures.h"
#include "jdk/entry.h"
#include "linking/members/member_names.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "thread/root_table.h"
#include "tiering/compiler_thread.h"

namespace ijen {
namespace {

struct Upcall : UpcallTarget {
  StoredRef* handle;
  Method* method;
  UpcallBody body;
  JavaVM* vm;
};

constinit Mutex<LockRank::Leaf> upcalls_mutex;

// By their C functions.
std::map<const void*, std::unique_ptr<Upcall>>& all_upcalls() {
  static auto* const upcalls = new std::map<const void*, std::unique_ptr<Upcall>>;
  return *upcalls;
}

JavaVM* java_vm_of(Thread& thread) {
  const Stopped stopped(thread);
  JavaVM* vm = nullptr;
  env_of(thread)->GetJavaVM(&vm);
  return vm;
}

// A thread that the VM does not know becomes a daemon, and stays one until it ends.
[[gnu::cold]] Thread& attach_for_upcall(JavaVM* vm) {
  static const pthread_key_t kDetaching = [] {
    pthread_key_t key = 0;
    const int error = pthread_key_create(&key, [](void* own) { static_cast<JavaVM*>(own)->DetachCurrentThread(); });
    require(error == 0, "the process has no key left for the threads of upcalls");
    return key;
  }();
  void* env = nullptr;
  require(vm->AttachCurrentThreadAsDaemon(&env, nullptr) == JNI_OK, "the thread of an upcall cannot be attached");
  pthread_setspecific(kDetaching, vm);
  return thread_of(static_cast<JNIEnv*>(env));
}

[[gnu::cold]] void refuse_upcall_of_critical_function(Thread& thread) {
  const Stopped stopped(thread);
  env_of(thread)->FatalError("wrong thread state for upcall: a critical function must not call Java code");
}

// C has no way to take an exception. The JDK catches what it can and exits, but not an overflow of the stack in its own
// code.
[[noreturn, gnu::cold]] void end_after_exception(Thread& thread) {
  env_of(thread)->ExceptionDescribe();
  write_console(Console::Err, "Unrecoverable uncaught exception encountered. The VM will now exit\n");
  exit_after_failure();
}

// The Java code may free the upcall, so nothing of it is read afterwards.
Value run_upcall(const UpcallTarget& target, Value* slots) {
  const auto& upcall = static_cast<const Upcall&>(target);
  Thread& thread = Thread::current() != nullptr ? *Thread::current() : attach_for_upcall(upcall.vm);
  if (thread.is_running()) refuse_upcall_of_critical_function(thread);
  const InJavaFloatMode float_mode;
  thread.start_running();
  thread.exception = nullptr;  // The caller may have left one of JNI's.
  slots[0] = barrier::load(upcall.handle);
  const Value result = upcall.body(thread, *upcall.method, slots);
  const bool has_failed = thread.has_exception();
  thread.stop_running();
  if (has_failed) end_after_exception(thread);
  return result;
}

Value invoke_handle(Thread& thread, Method& invoke_basic, Value* slots) {
  return call_with_slots(thread, invoke_basic, slots, invoke_basic.info->argument_slots);
}

}  // namespace

Thrown raise_full_code_cache(Thread& thread, std::string_view kind_of_stub) {
  ask_for_room_in_code_cache();
  return raise(thread, JavaError::OutOfMemory, "Failed to allocate {} stub", kind_of_stub);
}

Throws<int64_t> make_upcall(Thread& thread, Handle<> handle, const CSignature& signature, Method& method,
                            UpcallBody body) {
  const CStub* stub = c_stub_for(signature);
  if (stub == nullptr) return raise_full_code_cache(thread, "upcall");
  auto upcall = std::make_unique<Upcall>(Upcall{{stub->code, run_upcall}, nullptr, &method, body, java_vm_of(thread)});
  const void* function = make_upcall_entry(*upcall);
  if (function == nullptr) return raise_full_code_cache(thread, "upcall");
  upcall->handle = strong_roots().add(handle);
  const Locked locked(upcalls_mutex);
  all_upcalls().emplace(function, std::move(upcall));
  return reinterpret_cast<int64_t>(function);
}

Throws<int64_t> make_direct_upcall(Thread& thread, Handle<> handle, Ref<ObjectArray> arguments,
                                   Ref<ObjectArray> results) {
  const CSignature signature =
      foreign_signature(CStubKind::Upcall, known::MethodHandle_type.get(handle), kSlotsOfUpcallHandle,
                        places_of_storages(arguments), places_of_storages(results));
  int slots = kSlotsOfUpcallHandle;
  for (const CArgument& argument : signature.arguments) slots += slot_count(argument.type);
  return make_upcall(thread, handle, signature, method_handle_primitive(HandlePrimitive::InvokeBasic, slots),
                     invoke_handle);
}

bool free_upcall(Thread& /*thread*/, int64_t function) {
  const auto* entry = reinterpret_cast<const void*>(function);
  const auto removed = [&] {
    const Locked locked(upcalls_mutex);
    return all_upcalls().extract(entry);
  }();
  if (removed.empty()) return false;
  strong_roots().remove(removed.mapped()->handle);
  const_cast<Code*>(Code::containing(entry))->free();
  return true;
}

}  // namespace ijen
