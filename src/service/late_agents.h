// Loading an agent into a VM that is running, for the attach operation `load` and for JVMTI.agent_load.
#pragma once

#include <string>

#include "jvmti/agents.h"
#include "thread/thread.h"

namespace ijen::service {

using jvmti::LateAgentResult;

// If the flags allow. A library that is not absolute is a bare name, such as "instrument".
Throws<LateAgentResult> load_agent_for_tool(Thread& thread, const std::string& library, bool is_absolute,
                                            const std::string& options);
// As tools expect it.
std::string describe(const LateAgentResult& result);

}  // namespace ijen::service
