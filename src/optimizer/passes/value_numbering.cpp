// Folds constants, reuses values and loads, and removes tests whose outcome is known, all in one walk over the graph.
//
// A value or a passed test is reused only where its block dominates. That is sound for a guard because the code is left
// if it fails. Whatever relied on a test that is removed relies instead on the tests that decided it. What memory holds
// is followed along the edges, and a loop's header forgets whatever the loop writes.
#include <algorithm>

#include "optimizer/ir/evaluate.h"
#include "optimizer/ir/facts.h"
#include "optimizer/ir/proofs.h"
#include "optimizer/ir/range.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/value_table.h"

namespace ijen::ir {
namespace {

// It empties each block, and then appends again those of its nodes that are still needed.
class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph)
      : graph_(graph), table_(graph), facts_after_(graph.blocks.size()), is_reached_(graph.blocks.size()) {}

  void run() {
    for (Block* block : graph_.blocks) {
      block_ = block;
      auto is_way_in = [this](const Block* predecessor) { return has_come_from(predecessor); };
      is_reached_[block->id] = block->id == 0 || std::ranges::any_of(block->predecessors, is_way_in);
      if (is_reached_[block->id]) visit_block();
    }
    if (changed_edges_) graph_.analyze();
    graph_.settle();
  }

 private:
  struct Decision {
    bool holds;
    Node* proof;  // Null if it needs none.
  };

  auto adder() {
    return [this](Node* node) { return add_pure(node); };
  }

  bool has_come_from(const Block* predecessor) const {
    return predecessor->id < block_->id && is_reached_[predecessor->id];
  }

  void visit_block() {
    const std::vector<Node*> nodes = std::exchange(block_->nodes, {});
    block_->nodes.reserve(nodes.size() + 1);  // With the proof of the branch before.
    merge_facts();
    if (block_->is_loop_header()) {
      forget_what_is_written(nodes);
      for (const Block* block : block_->loop->blocks) forget_what_is_written(block->nodes);
    }
    if (block_->predecessors.size() == 1) enter_from(*block_->predecessors[0]);
    for (Node* node : nodes) {
      visit(node);
      const bool has_failed_guard = !block_->nodes.empty() && block_->last().is(Op::Deoptimize);
      if (has_failed_guard) break;
    }
    facts_after_[block_->id] = std::move(facts_);
  }

  // What holds at a merge is what holds after every predecessor.
  void merge_facts() {
    MergeProof merge_proof(graph_, *block_);
    facts_ = {};
    bool is_first = true;
    for (const Block* predecessor : block_->predecessors) {
      if (!has_come_from(predecessor)) continue;
      if (is_first) {
        facts_ = facts_after_[predecessor->id];
      } else {
        facts_.intersect(facts_after_[predecessor->id], merge_proof);
      }
      is_first = false;
    }
  }

  void forget_what_is_written(std::span<Node* const> nodes) {
    for (const Node* node : nodes) {
      if (node->writes()) facts_.forget(node->written_alias());
      if (node->clobbers_memory()) return;  // Nothing is left to forget.
    }
  }

  // With only one way in, phis have nothing to choose, and the outcome of the branch before is known.
  void enter_from(const Block& predecessor) {
    for (Node* phi : block_->phis) phi->replacement = resolved(phi->input(0));
    const Node& branch = predecessor.last();
    if (!branch.is(Op::Branch)) return;
    const Test test = predecessor.successors[0] == block_ ? branch.test : !branch.test;
    assume(*add_proof(graph_.make_test(Op::Passed, Type::Proof, test, {branch[0], branch[1]})));
  }

  Node* add_proof(Node* proof) {
    if (graph_.has_proofs) block_->append(proof);
    return proof;
  }

  void assume(Node& proof) {
    table_.add(proof, *block_);
    facts_.learn(proof);
  }

  void visit(Node* node) {
    node->for_each_operand([](Node*& operand) { operand = resolved(operand); });
    absorb_casts(graph_, *node, adder());
    fold_known_classes(*node);
    const bool is_reusable = node->is_pure() || (node->is(Op::Load) && node->lanes == 0);
    if (is_reusable) {
      Node* value = node->is(Op::Load) ? add_load(node) : add_pure(node);
      if (value != node) node->replacement = value;
    } else if (node->is_test()) {
      visit_test(*node);
    } else {
      keep(node);
    }
  }

  Node* keep(Node* node) {
    block_->append(node);
    facts_.note(*node);
    return node;
  }

  // Puts a constant for the load of a class that a test has shown. A further test of that class keeps the load, through
  // which it finds the first test's proof.
  void fold_known_classes(Node& node) {
    const bool keeps_first_input = node.is_test() && !node.is(Op::Select);
    for (Node*& input : node.inputs.subspan(keeps_first_input ? 1 : 0)) {
      if (!input->is_class_load()) continue;
      const KnownType known = facts_.type_of(input->input(0));
      if (known.exact) input = graph_.class_constant(*known.klass);
    }
  }

  // Each of the next three gives the value that stands for the node, and appends the node if that is itself.

  Node* add_pure(Node* node) {
    if (node->is(Op::Cast)) return is_needless(*node) ? node->input(0) : keep(node);
    if (node->is(Op::Both)) {
      if (Node* one = one_for_both(node->input(0), node->input(1))) return one;
    }
    Node* simpler = simplify(graph_, node, adder());
    return simpler != node ? simpler : add_unless_known(node);
  }

  Node* add_unless_known(Node* node) {
    if (Node* earlier = table_.find(*node, *block_)) return earlier;
    table_.add(*node, *block_);
    block_->append(node);
    return node;
  }

  Node* add_load(Node* load) {
    if (load->order != MemoryOrder::Plain) return keep(load);
    if (load->is_class_load() && load->input(0)->known.exact)
      return graph_.class_constant(*load->input(0)->known.klass);
    if (load->is_length_load() && load->input(0)->is(Op::NewArray)) return load->input(0)->input(0);
    if (load->alias == alias::kImmutable) return add_unless_known(load);
    Node* known = facts_.loaded_by(*load);
    return known != nullptr ? forwarded(graph_, *load, known, adder()) : keep(load);
  }

  void visit_test(Node& test) {
    normalize(graph_, test.test, test.inputs[0], test.inputs[1]);
    const std::optional<Decision> decision = decide(test.test, test[0], test[1]);
    if (decision && test.is(Op::Branch)) {
      keep_only_successor(decision->holds ? 0 : 1);
    } else if (decision && decision->holds) {
      test.replacement = decision->proof != nullptr ? decision->proof : graph_.needless_proof();
    } else if (decision && test.is(Op::Guard)) {
      end_with_failure_of(test);
    } else {
      block_->append(&test);
      if (!test.is(Op::Branch)) assume(test);
    }
  }

  std::optional<Decision> decide(Test test, Node* a, Node* b) {
    if (const std::optional<bool> holds = facts_.decide(test, a, b))
      return Decision{*holds, facts_.proof_of_decision(a)};
    if (Node* proof = proof_of(test, a, b)) return Decision{true, proof};
    if (Node* proof = proof_of(!test, a, b)) return Decision{false, proof};
    return std::nullopt;
  }

  Node* earlier_test(Test test, Node* a, Node* b) const { return table_.find_test(test, a, b, *block_); }

  // A proof of earlier tests that imply this one, or null.
  Node* proof_of(Test test, Node* a, Node* b) {
    if (Node* same = earlier_test(test, a, b)) return same;
    if (is_subtyping(test.relation) || is_floating(a->type)) return nullptr;
    if (Node* swapped = earlier_test(test.swapped(), b, a)) return swapped;
    if (a->type != Type::Int) return nullptr;
    // An index that was checked with its sign need not be checked without, and the other way round.
    if (test.relation == Relation::Lt && !may_be_negative(b)) return earlier_test(Relation::Below, a, b);
    if (test.relation == Relation::Below) return proof_of_bounds(a, b);
    return nullptr;
  }

  // From earlier tests that 0 <= index and index < length.
  Node* proof_of_bounds(Node* index, Node* length) {
    Node* is_less = earlier_test(Relation::Lt, index, length);
    if (is_less == nullptr) is_less = earlier_test(Relation::Gt, length, index);
    if (is_less == nullptr || !may_be_negative(index)) return is_less;
    Node* is_not_negative = earlier_test(Relation::Ge, index, graph_.int_constant(0));
    if (is_not_negative == nullptr) return nullptr;
    return both(graph_, is_less, is_not_negative, [this](Node* proof) { return add_proof(proof); });
  }

  void keep_only_successor(size_t kept) {
    block_->successors[1 - kept]->remove_predecessor(block_);
    block_->successors = {block_->successors[kept]};
    block_->append(graph_.make(Op::Goto, Type::Void));
    changed_edges_ = true;
  }

  // What follows the guard is dropped. It could never run, and might not be safe to move.
  void end_with_failure_of(const Node& guard) {
    Node* exit = graph_.make(Op::Deoptimize, Type::Void);
    exit->deoptimize_like(guard);
    block_->append(exit);
    for (Block* successor : block_->successors) successor->remove_predecessor(block_);
    block_->successors.clear();
    changed_edges_ = true;
  }

  Graph& graph_;
  ValueTable table_;
  Block* block_ = nullptr;
  Facts facts_;
  std::vector<Facts> facts_after_;  // By block, as is the next.
  std::vector<bool> is_reached_;
  bool changed_edges_ = false;
};

}  // namespace

void number_values(Graph& graph) { ValueNumbering(graph).run(); }

}  // namespace ijen::ir
