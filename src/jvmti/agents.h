// Agents: native libraries that use JVMTI. Java agents and debuggers come through the JDK's libinstrument and libjdwp.
// This is all that the rest of the VM calls; the other way, it goes through object/observer.h.
#pragma once

#include <jni.h>

#include <optional>
#include <string>

#include "base/settings.h"
#include "thread/thread.h"

namespace ijen::jvmti {

// Those of the options, before anything else starts. Gives a message if one fails.
std::optional<std::string> load_agents(JavaVM* vm);

enum class Milestone : uint8_t { FirstThread, Modules, Initialized };
void reach(Thread& thread, Milestone milestone);
bool is_class_library_up();  // From the milestone Modules on.

struct LateAgentResult {
  int code = 0;         // What Agent_OnAttach returned.
  std::string message;  // Why it could not be called; empty if it was.
};
LateAgentResult load_agent_late(Thread& thread, const AgentOption& agent);

// For GetEnv.
constexpr bool is_version_of_jvmti(jint version) { return (version & 0x70000000) == 0x30000000; }
jint create_environment(void** out, jint version);

// Looks in their libraries.
void* find_in_agents(const char* symbol);

// For the rest of this layer.
void end_agents(Thread& thread);

}  // namespace ijen::jvmti
