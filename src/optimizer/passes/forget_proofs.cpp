// Removes the proofs and casts of ir/proofs.h, which make no code and would only be in the later passes' way.
//
// Sound because no later pass moves a node: they copy loops whole, and remove guards that they have made needless.
#include "optimizer/passes/passes.h"

namespace ijen::ir {

void forget_proofs(Graph& graph) {
  auto is_proof = [](const Node* node) { return node->type == Type::Proof; };
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      node->proofs = {};
      if (node->is(Op::Cast)) node->replacement = (*node)[0];
      if (node->is(Op::Guard)) node->type = Type::Void;
    }
    std::erase_if(block->phis, is_proof);
    std::erase_if(block->nodes, is_proof);
  }
  graph.has_proofs = false;
  graph.settle();
}

}  // namespace ijen::ir
