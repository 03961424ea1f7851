// The forms in which a profile leaves the tool.
#pragma once

#include "service/tool_reports.h"

namespace ijen::tool {

// What the flame graph's script draws.
struct FlameGraph {
  std::string title;
  std::string event;
  service::ProfileReport stacks;
  IJEN_FIELDS(IJEN_FIELD(title), IJEN_FIELD(event), IJEN_FIELD(stacks))
};

// A thread's is in brackets.
std::string shown_name(const service::ProfileFrame& frame);

// The libraries and flame.js.
std::string flame_script();
// One file that needs nothing else.
std::string flame_page(const FlameGraph& graph);
// A line for each stack, as other tools for flame graphs read them: "main;run;parse 1200".
std::string collapsed_stacks(const service::ProfileReport& stacks);

}  // namespace ijen::tool
