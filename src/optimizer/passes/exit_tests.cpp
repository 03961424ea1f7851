// Rewrites a loop's exit into the form that counted_loop.h knows, behind a guard.
//
//   for (i = from; i != to; i++)       becomes     guard from <= to;             for (i = from; i < to; i++)
//   for (int i = 0; i < size; i++)     becomes     guard size == (int) size;     for (int i = 0; i < (int) size; i++)
//
// The first is sound because a counter that moves by one cannot step over its limit. In the second, `size` is a long.
#include "optimizer/ir/evaluate.h"
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

// An exit as `tested relation limit`, which holds while the loop goes on.
struct Exit {
  Node* tested;
  Relation relation;
  Node* limit;
};

class ExitRewriter {
 public:
  ExitRewriter(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop) {}

  // False if it has left the branch alone.
  bool rewrite(const LoopTest& test) {
    Node& branch = *test.node;
    if (!branch.is(Op::Branch) || !is_integer(branch[0]->type)) return false;
    Exit exit{branch[0], test.to_go_on.relation, branch[1]};
    if (loop_.is_invariant(exit.tested)) exit = {exit.limit, mirrored(exit.relation), exit.tested};
    if (!loop_.is_invariant(exit.limit)) return false;
    const bool is_rewritten = exit.relation == Relation::Ne ? make_ordered(exit) : make_narrow(exit);
    if (!is_rewritten) return false;
    branch.inputs[0] = exit.tested;
    branch.inputs[1] = exit.limit;
    branch.test = loop_.contains(branch.block->successors[0]) ? exit.relation : negated(exit.relation);
    return true;
  }

 private:
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) {
    return add_before(graph_, loop_, graph_.make(op, type, inputs));
  }

  // False if it could never hold.
  bool guard(Relation relation, Node* a, Node* b) {
    if (const std::optional<bool> holds = evaluate(relation, a, b)) return *holds;
    guard_before(loop_, graph_.make_test(Op::Guard, Type::Proof, relation, {a, b}), DeoptReason::RangeHoisted);
    return true;
  }

  bool make_ordered(Exit& exit) {
    const auto [counter, offset] = BaseAndOffset::of(exit.tested);
    const std::optional<Induction> induction = Induction::of(loop_, counter);
    if (!induction || (!induction->amount->is_constant(1) && !induction->amount->is_constant(-1))) return false;
    const bool rises = induction->amount->is_constant(1);
    exit.relation = rises ? Relation::Lt : Relation::Gt;
    Node* first = add(Op::Add, counter->type, {counter->input(0), graph_.constant(counter->type, offset)});
    return guard(rises ? Relation::Le : Relation::Ge, first, exit.limit);
  }

  bool make_narrow(Exit& exit) {
    if (!is_signed_order(exit.relation) || !exit.tested->is(Op::Convert) || exit.tested->type != Type::Long)
      return false;
    exit.tested = exit.tested->input(0);
    if (exit.tested->type != Type::Int || !Induction::of(loop_, BaseAndOffset::of(exit.tested).base)) return false;
    Node* wide_limit = exit.limit;
    exit.limit = add(Op::Convert, Type::Int, {wide_limit});
    return guard(Relation::Eq, add(Op::Convert, Type::Long, {exit.limit}), wide_limit);
  }

  Graph& graph_;
  const Loop& loop_;
};

}  // namespace

void rewrite_exit_tests(Graph& graph) {
  for (const Loop& loop : graph.loops) {
    if (!may_guard_before(loop, DeoptReason::RangeHoisted)) continue;
    const std::optional<CountedLoop> counted = CountedLoop::of(loop);
    if (counted && counted->test->is(Op::Branch)) continue;
    for (const LoopTest& test : tests_of_each_iteration(loop)) {
      const bool is_rewritten = ExitRewriter(graph, loop).rewrite(test);
      if (is_rewritten) break;
    }
  }
}

}  // namespace ijen::ir
