// From bytecode and profiles to a graph, with inlining.
#pragma once

#include "optimizer/broker/broker.h"
#include "optimizer/builder/request.h"

namespace ijen {

// Gives why the method must stay in baseline code, or null. If it `prunes`, code that has never run is left out.
const char* build_graph(ir::Graph& graph, Broker& broker, const OptimizeRequest& request, bool prunes);

}  // namespace ijen
