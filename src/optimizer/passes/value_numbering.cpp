// One walk in the graph's order that folds, reuses values and loads, and removes tests whose outcome is known.
//
// A value or a passed test is reused only where its block dominates. Memory is followed along edges; a loop's header
// forgets whatever the loop writes. Guards are sound to reuse because a failing one leaves the code. What relied on
// a test that is removed relies instead on the tests that decided it.
#include <algorithm>

#include "optimizer/ir/facts.h"
#include "optimizer/ir/proofs.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

class ValueNumbering {
 public:
  explicit ValueNumbering(Graph& graph)
      : graph_(graph),
        facts_after_(graph.blocks.size()),
        is_reached_(graph.blocks.size()),
        table_(std::bit_ceil(2 * graph.node_count() + 64)) {}

  void run() {
    for (Block* block : graph_.blocks) {
      block_ = block;
      if (!is_reached(*block)) continue;
      const std::vector<Node*> nodes = std::exchange(block->nodes, {});
      enter_block(nodes);
      for (Node* node : nodes) {
        if (block->nodes.empty() || !block->last().is(Op::Deoptimize)) visit(node);
      }
      facts_after_[block->id] = std::move(facts_);
    }
    if (changed_edges_) graph_.analyze();
    graph_.settle();
  }

 private:
  struct Entry {
    Node* node;
    Block* from;  // It holds wherever this dominates.
    uint32_t next;
  };

  struct Decision {
    bool holds;
    Node* proof;  // Null if it needs none.
  };

  bool has_come_from(const Block* predecessor) const {
    return predecessor->id < block_->id && is_reached_[predecessor->id];
  }

  bool is_reached(const Block& block) {
    return is_reached_[block.id] =
               block.id == 0 || std::any_of(block.predecessors.begin(), block.predecessors.end(),
                                            [this](const Block* from) { return has_come_from(from); });
  }

  // What holds at a merge is what holds after every predecessor.
  void merge_facts() {
    Node* reached = nullptr;
    auto merged_proof = [&] {
      if (reached == nullptr) reached = add_proof(graph_.make(Op::Reached, Type::Proof));
      return reached;
    };
    facts_ = {};
    bool is_first = true;
    for (const Block* predecessor : block_->predecessors) {
      if (!has_come_from(predecessor)) continue;
      if (is_first) {
        facts_ = facts_after_[predecessor->id];
      } else {
        facts_.intersect(facts_after_[predecessor->id], merged_proof);
      }
      is_first = false;
    }
  }

  void enter_block(std::span<Node* const> nodes) {
    merge_facts();
    if (block_->is_loop_header()) {
      forget_what_is_written(nodes);
      for (const Block* block : block_->loop->blocks) forget_what_is_written(block->nodes);
    }
    if (block_->predecessors.size() != 1) return;
    for (Node* phi : block_->phis) phi->replacement = resolved((*phi)[0]);
    const Block& from = *block_->predecessors[0];
    const Node& branch = from.last();
    if (!branch.is(Op::Branch)) return;
    Node* passed = graph_.make(Op::Passed, Type::Proof, {branch[0], branch[1]});
    passed->test = from.successors[0] == block_ ? branch.test : !branch.test;
    assume(*add_proof(passed));
  }

  Node* add_proof(Node* proof) {
    if (graph_.has_proofs) block_->append(proof);
    return proof;
  }

  void forget_what_is_written(std::span<Node* const> nodes) {
    for (const Node* node : nodes) {
      if (node->writes()) facts_.forget(node->written_alias());
      if (node->clobbers_memory()) return;
    }
  }

  // A test that a branch has passed is as good as a guard.
  static Op kind_of(const Node& node) { return node.is(Op::Passed) ? Op::Guard : node.op; }

  static bool are_alike(const Node& a, const Node& b) {
    const bool same_test = a.test.relation == b.test.relation &&
                           (!a.is_test() || !is_floating(a[0]->type) || a.test.if_unordered == b.test.if_unordered);
    return kind_of(a) == kind_of(b) && (a.type == b.type || kind_of(a) == Op::Guard) && a.value == b.value &&
           a.memory_type == b.memory_type && a.addressing == b.addressing && same_test &&
           std::equal(a.inputs.begin(), a.inputs.end(), b.inputs.begin(), b.inputs.end());
  }

  uint32_t& bucket_of(const Node& node) {
    uint64_t hash = static_cast<uint64_t>(kind_of(node)) + node.value * 64;
    for (const Node* input : node.inputs) hash = (hash + input->id) * 0x9e3779b97f4a7c15;
    return table_[(hash >> 32) & (table_.size() - 1)];
  }

  Node* find(const Node& node) {
    for (uint32_t at = bucket_of(node); at != 0; at = entries_[at].next) {
      if (are_alike(*entries_[at].node, node) && entries_[at].from->dominates(block_)) return entries_[at].node;
    }
    return nullptr;
  }

  void remember(Node& node) {
    uint32_t& bucket = bucket_of(node);
    entries_.push_back({&node, block_, bucket});
    bucket = entries_.size() - 1;
  }

  void assume(Node& proof) {
    remember(proof);
    facts_.learn(proof);
  }

  // The proof of that very test, or null.
  Node* earlier_test(Test test, Node* a, Node* b) {
    Node* inputs[] = {a, b};
    Node probe;
    probe.op = Op::Guard;
    probe.test = test;
    probe.inputs = inputs;
    return find(probe);
  }

  // A proof of tests that imply this one, or null.
  Node* implied_by(Test test, Node* a, Node* b) {
    if (Node* same = earlier_test(test, a, b)) return same;
    if (test.relation >= Relation::Subtype || is_floating(a->type)) return nullptr;
    if (Node* swapped = earlier_test(test.swapped(), b, a)) return swapped;
    if (a->type != Type::Int) return nullptr;
    // An index that was checked one way need not be checked the other.
    if (test.relation == Relation::Lt) return range_of(b).least >= 0 ? earlier_test(Relation::Below, a, b) : nullptr;
    if (test.relation != Relation::Below) return nullptr;
    Node* is_less = earlier_test(Relation::Lt, a, b);
    if (is_less == nullptr) is_less = earlier_test(Relation::Gt, b, a);
    if (is_less == nullptr || range_of(a).least >= 0) return is_less;
    Node* is_not_negative = earlier_test(Relation::Ge, a, graph_.int_constant(0));
    if (is_not_negative == nullptr) return nullptr;
    return add_proof(graph_.make(Op::Both, Type::Proof, {is_less, is_not_negative}));
  }

  std::optional<Decision> decide(Node& node) {
    normalize(graph_, node.test, node.inputs[0], node.inputs[1]);
    if (const std::optional<bool> holds = facts_.decide(node.test, node[0], node[1]))
      return Decision{*holds, facts_.proof_of_decision(node[0])};
    if (Node* proof = implied_by(node.test, node[0], node[1])) return Decision{true, proof};
    if (Node* proof = implied_by(!node.test, node[0], node[1])) return Decision{false, proof};
    return std::nullopt;
  }

  Node* add_pure(Node* node) {
    if (node->is(Op::Both) && (*node)[0]->is(Op::Constant)) return (*node)[1];
    if (node->is(Op::Both) && (*node)[1]->is(Op::Constant)) return (*node)[0];
    if (node->is(Op::Cast)) {
      if (is_needless(*node)) return (*node)[0];
      block_->append(node);
      return node;
    }
    Node* simpler = simplify(graph_, node, [this](Node* other) { return add_pure(other); });
    if (simpler != node) return simpler;
    return add_unless_known(node);
  }

  Node* add_unless_known(Node* node) {
    if (Node* earlier = find(*node)) return earlier;
    remember(*node);
    block_->append(node);
    return node;
  }

  Node* add_load(Node* load) {
    if (load->is_class_load() && (*load)[0]->known.exact) return graph_.class_constant(*(*load)[0]->known.klass);
    if (load->is_length_load() && (*load)[0]->is(Op::NewArray)) return (*(*load)[0])[0];
    if (load->alias == alias::kImmutable) return add_unless_known(load);
    Node* known = load->clobbers_memory() ? nullptr : facts_.loaded_by(*load);
    if (known == nullptr) {
      block_->append(load);
      facts_.note(*load);
      return load;
    }
    if (load->type != Type::Int || load->memory_type == BasicType::Int || load->memory_type == BasicType::Boolean)
      return forwarded(graph_, *load, known, [this](Node* other) { return add_pure(other); });
    Node* narrowed = graph_.make(Op::Narrow, Type::Int, {known});
    narrowed->memory_type = load->memory_type;
    return add_pure(narrowed);
  }

  void keep_only_successor(size_t kept) {
    for (size_t i = 0; i < block_->successors.size(); ++i) {
      if (i != kept) block_->successors[i]->remove_predecessor(block_);
    }
    block_->successors = {block_->successors[kept]};
    block_->append(graph_.make(Op::Goto, Type::Void));
    changed_edges_ = true;
  }

  // The class that a test has shown. A further test keeps the load, through which it finds the first one's proof.
  void fold_known_classes(Node& node) {
    const size_t first = node.is_test() && !node.is(Op::Select) ? 1 : 0;
    for (Node*& input : node.inputs.subspan(first)) {
      if (!input->is_class_load()) continue;
      const KnownType known = facts_.type_of((*input)[0]);
      if (known.exact) input = graph_.class_constant(*known.klass);
    }
  }

  // What follows could never run, and might not be safe to move.
  void end_with_failure_of(const Node& guard) {
    Node* exit = graph_.make(Op::Deoptimize, Type::Void);
    exit->reason = guard.reason;
    exit->state = guard.state;
    exit->virtual_states = guard.virtual_states;
    block_->append(exit);
    for (Block* successor : std::exchange(block_->successors, {})) successor->remove_predecessor(block_);
    changed_edges_ = true;
  }

  void visit_test(Node& test) {
    const std::optional<Decision> decision = decide(test);
    if (decision && test.is(Op::Branch)) return keep_only_successor(decision->holds ? 0 : 1);
    if (decision && decision->holds) {
      test.replacement = decision->proof != nullptr ? decision->proof : graph_.needless_proof();
      return;
    }
    if (decision && test.is(Op::Guard)) return end_with_failure_of(test);
    block_->append(&test);
    if (!test.is(Op::Branch)) assume(test);
  }

  void visit(Node* node) {
    node->for_each_operand([](Node*& operand) { operand = resolved(operand); });
    absorb_casts(graph_, *node, [this](Node* other) { return add_pure(other); });
    fold_known_classes(*node);
    if ((node->effect() == Effect::Pure || node->is(Op::Load)) && node->lanes == 0) {
      Node* value = node->is(Op::Load) ? add_load(node) : add_pure(node);
      if (value != node) node->replacement = value;
    } else if (node->is_test()) {
      visit_test(*node);
    } else {
      block_->append(node);
      facts_.note(*node);
    }
  }

  Graph& graph_;
  Block* block_ = nullptr;
  Facts facts_;
  std::vector<Facts> facts_after_;
  std::vector<bool> is_reached_;
  std::vector<uint32_t> table_;
  std::vector<Entry> entries_{1};
  bool changed_edges_ = false;
};

}  // namespace

void number_values(Graph& graph) { ValueNumbering(graph).run(); }

}  // namespace ijen::ir
