// Removes the Publish nodes on a processor that needs no barrier for them, so that they do not count when later passes
// weigh a block or a loop.
//
// Sound because a Publish only orders stores among each other, and no pass changes the order of stores.
#include "optimizer/passes/passes.h"
#include "optimizer/passes/target.h"

namespace ijen::ir {

void remove_needless_publications(Graph& graph) {
  if (!target_keeps_stores_in_order()) return;
  for (Block* block : graph.blocks) block->remove_all(Op::Publish);
}

}  // namespace ijen::ir
