// From bytecode and profiles to a graph, with inlining.
#pragma once

#include "optimizer/broker/broker.h"
#include "optimizer/builder/request.h"

namespace ijen {

// Gives why the method must stay in baseline code, or null. If it `prunes`, code that has never run is left out.
const char* build_graph(ir::Graph& graph, Broker& broker, const OptimizeRequest& request, bool prunes);

// Builds a graph only to fill in the trials of the request's contexts; see inlining_plan.h. It inlines each call that
// is made so often for each byte of its callee. False if that was too much.
bool build_trial(ir::Graph& graph, Broker& broker, const OptimizeRequest& request, bool prunes, double least_frequency);

}  // namespace ijen
