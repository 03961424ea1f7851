// Loading an agent into a VM that is running, for the attach operation `load` and for JVMTI.agent_load.
#pragma once

#include <string>

#include "thread/thread.h"

namespace ijen::service {

struct LateAgentResult {
  int code = 0;         // What Agent_OnAttach returned.
  std::string message;  // Why it could not be called; empty if it was.
};

// Set at boot by whoever loads agents. It is called on a running Java thread, which is Thread::current(), and leaves no
// exception pending. A library that is not absolute is a bare name, such as "instrument".
using LateAgentLoader = LateAgentResult (*)(const std::string& library, bool is_absolute, const std::string& options);
inline constinit LateAgentLoader load_agent_late = nullptr;

// Calls it if the flags allow.
Throws<LateAgentResult> load_agent_for_tool(Thread& thread, const std::string& library, bool is_absolute,
                                            const std::string& options);
// As tools expect it.
std::string describe(const LateAgentResult& result);

}  // namespace ijen::service
