// Removes the Checkpoints, once escape analysis has had its chance to use them.
//
// They make no code, but their frame states would keep values alive.
#include "optimizer/passes/passes.h"

namespace ijen::ir {

void remove_checkpoints(Graph& graph) {
  for (Block* block : graph.blocks) block->remove_all(Op::Checkpoint);
}

}  // namespace ijen::ir
