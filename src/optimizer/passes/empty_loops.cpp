// Removes a loop that only counts, and works out where its counters end.
//
//   for (i = from; i < to; i++) j += 2;     becomes     n = max(to - from, 0); i = from + n; j += 2 * n;
//
// The induction variables start with the values of the iteration that leaves the loop, and its test is made to fail.
// Value numbering then removes the rest. Sound because the skipped iterations have no effect, and nothing after the
// loop depends on any other value that they carry on. loop_bounds.h guards that the loop would have ended.
#include <algorithm>
#include <unordered_set>

#include "optimizer/ir/uses.h"
#include "optimizer/passes/loop_bounds.h"
#include "optimizer/passes/loop_work.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

bool is_without_effect(const Node* node) {
  if (node->is(Op::Load)) return node->order == MemoryOrder::Plain && node->state == nullptr;
  return node->is_pure() || node->is(Op::Poll) || node->is(Op::Goto) || node->is(Op::Branch);
}

bool only_counts(const Loop& loop, const CountedLoop& counted) {
  auto is_harmless = [&](const Node* node) { return node == counted.test || is_without_effect(node); };
  return std::ranges::all_of(loop.blocks,
                             [&](const Block* block) { return std::ranges::all_of(block->nodes, is_harmless); }) &&
         !has_other_exits(loop, counted);
}

// Whether code after the loop depends on a phi of its header that is no induction variable.
bool carries_a_result(const Loop& loop, const UseIndex& uses) {
  std::unordered_set<const Node*> seen;
  std::vector<const Node*> pending;
  auto reach = [&](const Node* node) {
    const bool is_new = seen.insert(node).second;
    if (is_new) pending.push_back(node);
  };
  for (const Node* phi : loop.header->phis) {
    if (!Induction::of(loop, phi)) reach(phi);
  }
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    // A guard here is the loop's test, whose state is a way out. A branch decides what later phis get.
    if (loop.is_invariant(node) || node->is(Op::Guard)) return true;
    if (node->is(Op::Branch)) {
      for (const Block* block : std::span(loop.blocks).subspan(1)) std::ranges::for_each(block->phis, reach);
    }
    for (const Use& use : uses.of(node)) reach(use.user);
  }
  return false;
}

// Wrapping does no harm here, since the loop's own additions would have wrapped alike.
Node* value_after(Graph& graph, const Loop& loop, Node* phi, Node* iterations) {
  auto add = [&](Op op, std::initializer_list<Node*> inputs) {
    return add_before(graph, loop, graph.make(op, phi->type, inputs));
  };
  const Induction induction = *Induction::of(loop, phi);
  Node* count = phi->type == Type::Long ? iterations : add(Op::Convert, {iterations});
  return add(induction.is_subtracted ? Op::Sub : Op::Add, {phi->input(0), add(Op::Mul, {count, induction.amount})});
}

bool skip_to_end(Graph& graph, const Loop& loop, const CountedLoop& counted) {
  LoopBounds bounds(graph, loop, counted);
  Node* iterations = bounds.passes().node;
  if (!bounds.commit(DeoptReason::RangeHoisted)) return false;
  for (Node* phi : loop.header->phis) {
    if (Induction::of(loop, phi)) phi->inputs[0] = value_after(graph, loop, phi, iterations);
  }
  if (has_poll(loop)) remove_poll(loop);
  Node& test = *counted.test;
  const bool goes_on_if_true = test.is(Op::Guard) || loop.contains(test.block->successors[0]);
  test.test = goes_on_if_true ? Relation::Ne : Relation::Eq;
  std::ranges::fill(test.inputs, graph.int_constant(0));
  return true;
}

}  // namespace

bool remove_empty_loops(Graph& graph) {
  std::vector<std::pair<const Loop*, CountedLoop>> empty;
  std::optional<UseIndex> uses;
  for (const Loop& loop : graph.loops) {
    const std::optional<CountedLoop> counted = loop.is_innermost ? CountedLoop::of(loop) : std::nullopt;
    if (!counted || !only_counts(loop, *counted)) continue;
    if (!uses) uses.emplace(graph);
    if (!carries_a_result(loop, *uses)) empty.emplace_back(&loop, *counted);
  }
  bool changed = false;
  for (const auto& [loop, counted] : empty) changed |= skip_to_end(graph, *loop, counted);
  return changed;
}

}  // namespace ijen::ir
