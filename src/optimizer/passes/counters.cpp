// Finds the counters that start at zero or above and never wrap. For them, being below a length is being in bounds.
#include "optimizer/ir/simplify.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// Whether every round that goes on has seen that something is greater.
bool is_below_something(const Node* counter, const Loop& loop) {
  for (const Block* block : loop.blocks) {
    if (block->loop != &loop || !block->dominates(&loop.latch())) continue;
    for (const Node* node : block->nodes) {
      const bool leaves =
          node->is(Op::Branch) && loop.contains(block->successors[0]) != loop.contains(block->successors[1]);
      if (!leaves && !node->is(Op::Guard)) continue;
      const Relation relation = (leaves && !loop.contains(block->successors[0]) ? !node->test : node->test).relation;
      if ((relation == Relation::Lt && (*node)[0] == counter) || (relation == Relation::Gt && (*node)[1] == counter))
        return true;
    }
  }
  return false;
}

}  // namespace

void find_rising_counters(Graph& graph) {
  for (auto loop = graph.loops.rbegin(); loop != graph.loops.rend(); ++loop) {
    for (Node* phi : loop->header->phis) {
      const Node* next = (*phi)[1];
      const bool rises = phi->type == Type::Int && next->is(Op::Add) && (*next)[0] == phi && (*next)[1]->is_constant(1);
      phi->is_never_negative = rises && range_of((*phi)[0]).least >= 0 && is_below_something(phi, *loop);
    }
  }
}

}  // namespace ijen::ir
