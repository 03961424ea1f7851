// From bytecode and profiles to a graph, with inlining.
#pragma once

#include "compiler/frontend/broker.h"

namespace ijen {

struct BuildRequest {
  Method& method;
  Bci osr_bci;    // OptimizedInfo::kWholeMethod, or the loop at which baseline code hands over.
  int osr_locks;  // How many monitors the frame holds there.
  bool prunes;    // Whether code that has never run is left out.
};

// Gives why the method must stay in baseline code, or null.
const char* build_graph(ir::Graph& graph, Broker& broker, const BuildRequest& request);

}  // namespace ijen
