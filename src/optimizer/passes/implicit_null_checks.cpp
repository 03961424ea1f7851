// Lets the first access of an object stand for the null check before it: the fault deoptimizes with the check's state.
// Only values that are computed may lie between, since the interpreter will do them again.
#include "optimizer/passes/passes.h"

namespace ijen::ir {

void make_null_checks_implicit(Graph& graph) {
  for (Block* block : graph.blocks) {
    Node* check = nullptr;
    for (Node* node : block->nodes) {
      const bool accesses = (node->is(Op::Load) || node->is(Op::Store)) && node->addressing == Addressing::Field &&
                            node->state == nullptr;
      if (check != nullptr && accesses && (*node)[0] == (*check)[0]) {
        node->state = check->state;
        node->virtual_states = check->virtual_states;
        node->reason = check->reason;
        check->block = nullptr;
      }
      if (node->effect() != Effect::Pure) check = nullptr;
      // A check that is known to fail sometimes stays a test, as a signal is slow.
      if (node->is(Op::Guard) && node->test.relation == Relation::Ne && (*node)[0]->type == Type::Ref &&
          (*node)[1]->is(Op::Constant) && node->reason != DeoptReason::Expected) {
        check = node;
      }
    }
  }
  graph.settle();
}

}  // namespace ijen::ir
