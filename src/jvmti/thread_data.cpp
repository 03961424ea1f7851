#include "jvmti/thread_data.h"

#include "base/mutex.h"
#include "object/known.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

constinit Mutex<LockRank::AgentThreads> thread_data_mutex;

std::atomic_ref<int64_t> data_field_of(Ref<> thread_object) {
  return std::atomic_ref(*known::Thread_agent_data.address(thread_object));
}

}  // namespace

ThreadData* find_thread_data(Ref<> thread_object) {
  return thread_object ? reinterpret_cast<ThreadData*>(data_field_of(thread_object).load()) : nullptr;
}

ThreadEnv* find_thread_env(Ref<> thread_object, const Env& env) {
  const ThreadData* data = find_thread_data(thread_object);
  ThreadEnv* found = data != nullptr ? data->first_env.load() : nullptr;
  while (found != nullptr && found->env != &env) found = found->next;
  return found;
}

ThreadData& thread_data(Ref<> thread_object) {
  const Locked locked(thread_data_mutex);
  if (find_thread_data(thread_object) == nullptr)
    data_field_of(thread_object) = reinterpret_cast<int64_t>(new ThreadData);
  return *find_thread_data(thread_object);
}

ThreadEnv& thread_env(Ref<> thread_object, const Env& env) {
  ThreadData& data = thread_data(thread_object);
  const Locked locked(thread_data_mutex);
  if (find_thread_env(thread_object, env) == nullptr) append_to_list(data.first_env, *new ThreadEnv{&env});
  return *find_thread_env(thread_object, env);
}

void free_thread_data(Thread& thread) {
  if (find_thread_data(thread.java.current) == nullptr) return;
  const ThreadList nobody_else_uses_it(&thread);
  const std::unique_ptr<ThreadData> data(reinterpret_cast<ThreadData*>(data_field_of(thread.java.current).exchange(0)));
  for (ThreadEnv* each = data->first_env; each != nullptr;) delete std::exchange(each, each->next);
}

}  // namespace ijen::jvmti
