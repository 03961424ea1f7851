// The commands that serve the tool ijen. Each answers with one of service/tool_reports.h.
#pragma once

#include "service/commands.h"

namespace ijen::service {

Throws<std::string> report_leaks(Thread& thread, const CommandInput& input);
Throws<std::string> report_memory(Thread& thread, const CommandInput& input);
Throws<std::string> report_profile(Thread& thread, const CommandInput& input);

}  // namespace ijen::service
