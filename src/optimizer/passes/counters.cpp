// Marks the loop counters that are never negative. For such a counter `i < length` proves all that a bounds check does,
// so value numbering can then remove the check in `for (int i = 0; i < a.length; i++) a[i]`.
//
// Sound because the counter starts at zero or above and grows by one. It cannot wrap around, since each iteration has
// found some number to be greater.
#include "optimizer/ir/range.h"
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

bool grows_by_one(const Node& phi) {
  const Node* next = phi[1];
  return is_integer(phi.type) && next->is(Op::Add) && next->input(0) == &phi && next->input(1)->is_constant(1);
}

bool is_always_less_than_something(const Node* counter, const Loop& loop) {
  for (const LoopTest& test : tests_of_each_iteration(loop)) {
    if (test.to_go_on.relation == Relation::Lt && test.node->input(0) == counter) return true;
    if (test.to_go_on.relation == Relation::Gt && test.node->input(1) == counter) return true;
  }
  return false;
}

}  // namespace

void find_rising_counters(Graph& graph) {
  // Outer loops go first, since an inner counter may start at an outer one.
  for (auto loop = graph.loops.rbegin(); loop != graph.loops.rend(); ++loop) {
    for (Node* phi : loop->header->phis) {
      phi->is_never_negative =
          grows_by_one(*phi) && !may_be_negative(phi->input(0)) && is_always_less_than_something(phi, *loop);
    }
  }
}

}  // namespace ijen::ir
