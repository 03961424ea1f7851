// Lets the first access to an object stand for the null check before it. For null the access faults, and the signal
// handler deoptimizes with the check's frame state.
//
// Sound because only pure nodes may lie between the two. The interpreter resumes at the check, and computes them again.
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// A check that is known to fail at times stays a test, since a signal is slow.
bool is_speculative_null_check(const Node& node) {
  return node.is_speculative_guard() && node.test.relation == Relation::Ne && node[0]->type == Type::Ref &&
         node[1]->is_constant();
}

bool can_stand_for(const Node& access, const Node& check) {
  return access.is_field_access() && access.state == nullptr && access[0] == check[0];
}

}  // namespace

void make_null_checks_implicit(Graph& graph) {
  for (Block* block : graph.blocks) {
    Node* check = nullptr;  // The last node that was not pure, if that was a null check.
    for (Node* node : block->nodes) {
      if (node->is_pure()) continue;
      if (check != nullptr && can_stand_for(*node, *check)) {
        node->deoptimize_like(*check);
        check->block = nullptr;
      }
      check = is_speculative_null_check(*node) ? node : nullptr;
    }
  }
  graph.settle();
}

}  // namespace ijen::ir
