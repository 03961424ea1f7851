// Replaces a branch that only chooses between cheap values with Selects, which become conditional moves. It leaves a
// branch that mostly goes one way, since the processor predicts that, and need not wait for the test.
//
//   if (a < b) x = a + 1; else x = b;     becomes     x = a < b ? a + 1 : b;
//
// Both sides then always run. That is sound because they hold only pure nodes that cannot fault.
#include <algorithm>

#include "optimizer/ir/facts.h"
#include "optimizer/ir/proofs.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostNodesInSide = 2, kMostSelects = 2;
// A branch is predictable if its rarer side has less than this share.
constexpr double kPredictable = 0.12;

std::span<Node* const> nodes_before_jump(const Block& side) {
  return std::span(side.nodes).first(side.nodes.size() - 1);
}

bool is_cheap_side(const Block& side) {
  if (side.predecessors.size() != 1 || !side.phis.empty() || !side.last().is(Op::Goto)) return false;
  auto is_cheap = [](const Node* node) {
    return node->is_pure() && !is_floating(node->type) && !needs_divisor_proof(*node);
  };
  const std::span<Node* const> nodes = nodes_before_jump(side);
  return nodes.size() <= kMostNodesInSide && std::ranges::all_of(nodes, is_cheap);
}

// A conditional move takes one condition. A test of subtypes needs more, and so does equality with its case for NaN.
bool is_one_condition(const Node& branch) {
  const Relation relation = branch.test.relation;
  return !is_subtyping(relation) && !(is_floating(branch[0]->type) && is_equality(relation));
}

// A branch whose two sides meet again at once.
class Diamond {
 public:
  static bool starts_at(const Block& top) {
    if (!top.last().is(Op::Branch) || !is_one_condition(top.last())) return false;
    const Block& yes = *top.successors[0];
    const Block& no = *top.successors[1];
    return is_cheap_side(yes) && is_cheap_side(no) && yes.successors[0] == no.successors[0];
  }

  explicit Diamond(Block& top)
      : top_(top),
        yes_(*top.successors[0]),
        no_(*top.successors[1]),
        join_(*yes_.successors[0]),
        if_yes_(join_.index_of_predecessor(&yes_)),
        if_no_(join_.index_of_predecessor(&no_)) {
    for (Node* phi : join_.phis) {
      if (phi->input(if_yes_) != phi->input(if_no_)) choices_.push_back(phi);
    }
  }

  bool is_worth_flattening() const {
    auto can_be_selected = [](const Node* phi) { return !is_floating(phi->type) && phi->type != Type::Proof; };
    if (choices_.size() > kMostSelects || !std::ranges::all_of(choices_, can_be_selected)) return false;
    // A choice of constants is flattened in any case, since a later test can then look through it.
    auto is_of_constants = [this](const Node* phi) {
      return phi->input(if_yes_)->is_constant() && phi->input(if_no_)->is_constant();
    };
    const bool is_predictable =
        std::min(yes_.frequency, no_.frequency) < kPredictable * (yes_.frequency + no_.frequency);
    return !is_predictable || std::ranges::all_of(choices_, is_of_constants);
  }

  // The top takes the place of the first side as a predecessor of the join. Both sides are left unreachable.
  void flatten(Graph& graph) {
    const Node& branch = top_.last();
    top_.nodes.pop_back();
    for (Block* side : {&yes_, &no_}) {
      for (Node* node : nodes_before_jump(*side)) top_.append(node);
      side->successors.clear();
    }
    for (Node* phi : choices_) {
      Node* if_so = phi->input(if_yes_);
      Node* if_not = phi->input(if_no_);
      Node* select = graph.make_test(Op::Select, phi->type, branch.test, {branch[0], branch[1], if_so, if_not});
      select->known = either(if_so->known, if_not->known);
      top_.append(select);
      phi->inputs[if_yes_] = select;
    }
    top_.append(graph.make(Op::Goto, Type::Void));
    top_.successors = {&join_};
    join_.predecessors[if_yes_] = &top_;
    join_.remove_predecessor(&no_);
  }

 private:
  Block& top_;
  Block& yes_;
  Block& no_;
  Block& join_;
  const size_t if_yes_;  // Which input of the join's phis comes from that side.
  const size_t if_no_;
  std::vector<Node*> choices_;  // The phis that get different values from the two sides.
};

}  // namespace

bool make_selects(Graph& graph) {
  bool changed = false;
  // It goes backward, so that a choice within a side has become a value by the time that the side is looked at.
  for (auto block = graph.blocks.rbegin(); block != graph.blocks.rend(); ++block) {
    if (!Diamond::starts_at(**block)) continue;
    Diamond diamond(**block);
    if (!diamond.is_worth_flattening()) continue;
    diamond.flatten(graph);
    changed = true;
  }
  if (changed) graph.analyze();
  return changed;
}

}  // namespace ijen::ir
