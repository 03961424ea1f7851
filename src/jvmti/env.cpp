#include "jvmti/env.h"

#include <cstdlib>
#include <memory>

#include "base/mutex.h"
#include "jvmti/agents.h"
#include "jvmti/breakpoints.h"
#include "jvmti/call.h"
#include "jvmti/events.h"
#include "jvmti/suspension.h"
#include "jvmti/switches.h"
#include "jvmti/tags.h"
#include "library/version.h"

namespace ijen::jvmti {
namespace {

Error dispose(Env& env) {
  env.validity = 0;
  with_thread_if_any([&](Thread* thread) {
    if (thread != nullptr) clear_breakpoints_and_watches(*thread, env);
    if (thread != nullptr && env.tags != nullptr) env.tags.load()->clear();
    review_events(thread);
  });
  return kOk;
}

// JVMTI's major version is that of the JDK.
Error get_version(Env& /*env*/, jint& version) {
  return give(version, JVMTI_VERSION_INTERFACE_JVMTI | known::jdk_version << JVMTI_VERSION_SHIFT_MAJOR);
}
Error get_phase(Env& env, jvmtiPhase& out) { return give(out, env.seen_phase()); }
Error get_env_storage(Env& env, void*& data) { return give(data, const_cast<void*>(env.storage)); }
Error set_env_storage(Env& env, const void* data) { return give(env.storage, data); }

Error allocate_memory(Env& /*env*/, jlong size, unsigned char*& memory) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  memory = size != 0 ? static_cast<unsigned char*>(std::malloc(size)) : nullptr;
  return memory != nullptr || size == 0 ? kOk : JVMTI_ERROR_OUT_OF_MEMORY;
}

Error deallocate_memory(Env& /*env*/, unsigned char* memory) {
  std::free(memory);
  return kOk;
}

const Table* make_table() {
  auto* table = new Table{};
  bind_anywhere<dispose>(table->DisposeEnvironment);
  bind_anywhere<get_version>(table->GetVersionNumber);
  bind_anywhere<get_phase>(table->GetPhase);
  bind_anywhere<get_env_storage>(table->GetEnvironmentLocalStorage);
  bind_anywhere<set_env_storage>(table->SetEnvironmentLocalStorage);
  bind_anywhere<allocate_memory>(table->Allocate);
  bind_anywhere<deallocate_memory>(table->Deallocate);
  for (const auto bind_subject :
       {bind_breakpoints,    bind_capabilities, bind_class_paths,  bind_classes,   bind_events,   bind_frames,
        bind_heap_walks,     bind_locals,       bind_members,      bind_modules,   bind_monitors, bind_native_names,
        bind_old_heap_walks, bind_raw_monitors, bind_redefinition, bind_sampling,  bind_system,   bind_tags,
        bind_thread_groups,  bind_threads,      bind_suspension,   bind_extensions}) {
    bind_subject(*table);
  }
  return table;
}

bool is_known_version(jint version) {
  const int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  const int minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
  return major == 1 ? minor <= 2 : major == 9 || (major >= 11 && major <= known::jdk_version);
}

}  // namespace

jint create_environment(void** out, jint version) {
  *out = nullptr;
  if (!is_known_version(version)) return JNI_EVERSION;
  if (phase != JVMTI_PHASE_ONLOAD && (phase != JVMTI_PHASE_LIVE || Thread::current() == nullptr)) return JNI_EDETACHED;
  static const Table* const table = make_table();
  start_observing();
  Env& env = *new Env;
  env.functions = table;
  append_to_list(first_env, env);
  *out = static_cast<jvmtiEnv*>(&env);
  return JNI_OK;
}

AgentThread& agent_thread(Thread& thread) {
  if (thread.java.debug.agents == nullptr) thread.java.debug.agents = new AgentThread;
  return *thread.java.debug.agents;
}

void free_agent_thread(Thread& thread) { delete std::exchange(thread.java.debug.agents, nullptr); }

}  // namespace ijen::jvmti
