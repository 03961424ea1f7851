#include "optimizer/builder/builder.h"

#include "optimizer/builder/inlining_plan.h"
#include "optimizer/builder/method_builder.h"

namespace ijen {

const char* build_graph(ir::Graph& graph, Broker& broker, const OptimizeRequest& request, bool prunes) {
  ir::Compilation compilation{graph, broker, request, prunes};
  ir::MethodBuilder::build_root(compilation);
  graph.origin = {};
  return compilation.refusal;
}

bool build_trial(ir::Graph& graph, Broker& broker, const OptimizeRequest& request, bool prunes,
                 double least_frequency) {
  forget_trial(*request.contexts);
  ir::Compilation compilation{graph, broker, request, prunes};
  compilation.trial_frequency = least_frequency;
  ir::MethodBuilder::build_root(compilation);
  return compilation.refusal == nullptr;
}

}  // namespace ijen
