// Replaces a branch that only chooses between cheap values with conditional moves, unless the profile says that the
// processor would predict it. Both sides then always run, so they may hold nothing that can fault.
#include <algorithm>

#include "optimizer/ir/facts.h"
#include "optimizer/ir/proofs.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostNodesInSide = 2, kMostPhis = 2;
constexpr double kPredictable = 0.12;

bool is_cheap(const Node* node) {
  return node->is(Op::Goto) ||
         (node->effect() == Effect::Pure && !is_floating(node->type) && !needs_divisor_proof(*node));
}

bool is_side(const Block& side) {
  return side.predecessors.size() == 1 && side.phis.empty() && side.nodes.size() <= kMostNodesInSide + 1 &&
         side.successors.size() == 1 && std::all_of(side.nodes.begin(), side.nodes.end(), is_cheap);
}

bool convert(Graph& graph, Block& block) {
  Node& branch = block.last();
  if (!branch.is(Op::Branch) || branch.test.relation >= Relation::Subtype) return false;
  if (is_floating(branch[0]->type) && branch.test.relation <= Relation::Ne) return false;
  Block& yes = *block.successors[0];
  Block& no = *block.successors[1];
  if (!is_side(yes) || !is_side(no) || yes.successors[0] != no.successors[0]) return false;
  Block& join = *yes.successors[0];
  const size_t if_yes = join.index_of_predecessor(&yes);
  const size_t if_no = join.index_of_predecessor(&no);
  std::vector<Node*> phis;
  std::copy_if(join.phis.begin(), join.phis.end(), std::back_inserter(phis),
               [&](const Node* phi) { return (*phi)[if_yes] != (*phi)[if_no]; });
  auto can_be_moved = [](const Node* phi) { return !is_floating(phi->type) && phi->type != Type::Proof; };
  if (phis.size() > kMostPhis || !std::all_of(phis.begin(), phis.end(), can_be_moved)) return false;
  const bool of_constants = std::all_of(phis.begin(), phis.end(), [&](const Node* phi) {
    return (*phi)[if_yes]->is(Op::Constant) && (*phi)[if_no]->is(Op::Constant);
  });
  if (!of_constants && std::min(yes.frequency, no.frequency) < kPredictable * (yes.frequency + no.frequency))
    return false;

  block.nodes.pop_back();
  for (const Block* side : {&yes, &no})
    std::for_each(side->nodes.begin(), side->nodes.end() - 1, [&](Node* node) { block.append(node); });
  for (Node* phi : phis) {
    Node* select = graph.make(Op::Select, phi->type, {branch[0], branch[1], (*phi)[if_yes], (*phi)[if_no]});
    select->test = branch.test;
    select->known = either((*select)[2]->known, (*select)[3]->known);
    block.append(phi->inputs[if_yes] = select);
  }
  block.append(graph.make(Op::Goto, Type::Void));
  block.successors = {&join};
  join.predecessors[if_yes] = &block;
  join.remove_predecessor(&no);
  yes.successors.clear();
  no.successors.clear();
  return true;
}

}  // namespace

void make_selects(Graph& graph) {
  bool changed = false;
  // Backward, so that a choice within a side is a value by the time that the side is looked at.
  for (auto block = graph.blocks.rbegin(); block != graph.blocks.rend(); ++block) changed |= convert(graph, **block);
  if (!changed) return;
  graph.analyze();
  tidy_blocks(graph);
}

}  // namespace ijen::ir
