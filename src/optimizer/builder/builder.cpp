#include "optimizer/builder/builder.h"

#include "optimizer/builder/method_builder.h"

namespace ijen {

const char* build_graph(ir::Graph& graph, Broker& broker, const OptimizeRequest& request, bool prunes) {
  ir::Compilation compilation{graph, broker, request, prunes};
  ir::MethodBuilder::build_root(compilation);
  return compilation.refusal;
}

}  // namespace ijen
