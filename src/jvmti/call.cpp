#include "jvmti/call.h"

#include <cstdlib>

#include "base/spare_memory.h"
#include "loading/resolve.h"
#include "runtime/threads.h"
#include "runtime/virtual_threads.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

Error if_alive(JavaThread target, FunctionRef<Error(const ThreadView&)> work) {
  const std::optional<ThreadView> view = ThreadView::of(target);
  return view ? work(*view) : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

bool has_started_and_not_ended(Ref<> thread_object) {
  if (!is_virtual(thread_object)) return thread_object && thread_of_object(thread_object) != nullptr;
  const JavaStatus status = status_of_unmounted(thread_object);
  return status != JavaStatus::New && status != JavaStatus::Terminated;
}

}  // namespace

Call::Call(Env& called, Thread& current)
    : env(called),
      thread(current),
      running_(current),
      first_handle_(current.handles.top),
      kept_exception_(make_handle(current, current.take_exception())) {}

Call::~Call() {
  const Ref<> exception = kept_exception_;
  std::vector<Ref<>> objects;
  objects.reserve(results_.size());
  for (const auto& [out, object] : results_) objects.push_back(object);
  thread.handles.top = first_handle_;
  // With an exception pending, running out of local references raises nothing, and so nothing moves.
  thread.exception = exception;
  if (!exception && !objects.empty()) thread.exception = thread.java.object;
  for (size_t i = 0; i < objects.size(); ++i) *results_[i].first = new_local_ref(thread, objects[i]);
  thread.exception = exception;
}

Handle<> Call::root(Ref<> object) { return make_handle(thread, barrier::take_hold(object)); }

Error Call::give_objects(jint& count, jobject*& out, std::span<const Handle<>> objects) {
  out = allocate_array<jobject>(objects.size());
  for (size_t i = 0; i < objects.size(); ++i) results_.emplace_back(out + i, objects[i]);
  return give(count, objects.size());
}

Error Call::give_classes(jint& count, jclass*& out, std::span<Class* const> classes) {
  out = allocate_array<jclass>(classes.size());
  for (size_t i = 0; i < classes.size(); ++i) give_object(out[i], classes[i]->mirror);
  return give(count, classes.size());
}

Error Call::while_alive(JavaThread target, FunctionRef<Error()> work) {
  if (target && is_own(target)) return work();
  const ThreadList list(&thread);
  return has_started_and_not_ended(target) ? work() : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

Error Call::with_frames(JavaThread target, FunctionRef<Error(const ThreadView&)> work) {
  // A thread that is attaching may have no object yet.
  if (target.get() == thread.java.object) return work(ThreadView::of_platform_thread(thread));
  return is_own(target) ? if_alive(target, work) : with_world(target, work);
}

Error Call::with_world(JavaThread target, FunctionRef<Error(const ThreadView&)> work) {
  Error error = kOk;
  at_safepoint(thread, "InspectThread", [&](std::span<Thread* const> /*threads*/) { error = if_alive(target, work); });
  return error;
}

JavaThread Call::thread_from(jthread given, Error& error) {
  if (given == nullptr) return {Handle<>(&thread.java.current)};
  const Handle<> object = handle_of(thread, given);
  conversion::fail_if(!is_instance(object, KnownClass::Thread), error, JVMTI_ERROR_INVALID_THREAD);
  return {object};
}

Class* Call::class_from(jclass given, Error& error) {
  const Handle<> mirror = handle_of(thread, given);
  const bool is_class = is_instance(mirror, KnownClass::Class);
  conversion::fail_if(!is_class, error, JVMTI_ERROR_INVALID_CLASS);
  return is_class ? &class_of_mirror(mirror) : nullptr;
}

void with_thread_if_any(FunctionRef<void(Thread*)> work) {
  Thread* thread = Thread::current();
  if (thread == nullptr) return work(nullptr);
  const Running running(*thread);
  work(thread);
}

void* allocate_zeroed(size_t size) {
  return size != 0 ? allocate_or_exit("a result of JVMTI", [=] { return std::calloc(1, size); }) : nullptr;
}

char* copy_of(std::string_view text) {
  char* copy = allocate_array<char>(text.size() + 1);
  std::ranges::copy(text, copy);
  return copy;
}

void give_text(char** out, std::optional<std::string_view> text) {
  if (out != nullptr) *out = text ? copy_of(*text) : nullptr;
}

Error conversion::check_env(const jvmtiEnv* env, Can needed) {
  if (env == nullptr || !static_cast<const Env*>(env)->is_valid()) return JVMTI_ERROR_INVALID_ENVIRONMENT;
  return static_cast<const Env*>(env)->can(needed) ? kOk : JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

Error conversion::check_thread_and_env(const jvmtiEnv* env, Can needed) {
  if (phase != JVMTI_PHASE_LIVE && phase != JVMTI_PHASE_START) return JVMTI_ERROR_WRONG_PHASE;
  // One that is running is in a callback of the collector or of a heap walk, where the specification forbids this.
  if (Thread::current() == nullptr || Thread::current()->is_running()) return JVMTI_ERROR_UNATTACHED_THREAD;
  return check_env(env, needed);
}

}  // namespace ijen::jvmti
