// What agents keep for a java.lang.Thread, platform or virtual. It hangs from a hidden field of that object, from its
// first use until the thread ends.
//
// Another thread may use it while it holds a ThreadList, or at a safepoint.
#pragma once

#include "jvmti/env.h"

namespace ijen::jvmti {

// A thread's state in one environment.
struct ThreadEnv {
  const Env* env;
  std::atomic<EventSet> events = 0;
  std::atomic<const void*> storage = nullptr;
  std::vector<int> awaited_frames = {};  // By height. Other threads change it at a safepoint.
  std::atomic<ThreadEnv*> next = nullptr;
};

struct ThreadData {
  std::atomic<ThreadEnv*> first_env = nullptr;
  // Of a virtual thread. It counts only until the next call that suspends or resumes them all.
  bool is_suspended = false;
  uint64_t suspension_epoch = 0;
};

// Null if there is none. The object may be null.
ThreadData* find_thread_data(Ref<> thread_object);
ThreadEnv* find_thread_env(Ref<> thread_object, const Env& env);

ThreadData& thread_data(Ref<> thread_object);
ThreadEnv& thread_env(Ref<> thread_object, const Env& env);

// As the current thread ends, be it platform or virtual.
void free_thread_data(Thread& thread);

}  // namespace ijen::jvmti
