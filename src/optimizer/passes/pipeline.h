// Runs the passes in their order. -XX:DisablePasses, PrintIR, VerifyIR and TimePasses apply to each run of each pass.
#pragma once

#include <string_view>
#include <vector>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

struct Pass {
  const char* name;
  bool (*run)(Graph&);       // False if it is sure that it has changed nothing.
  bool is_required = false;  // It cannot be disabled.
};

// Each pass that the pipeline runs, once.
std::vector<const Pass*> all_passes();

// Whether -XX:PrintIR asks for that step.
bool prints_ir_after(std::string_view step);

// Gives why the method must stay in baseline code, or null.
const char* optimize(Graph& graph);

}  // namespace ijen::ir
