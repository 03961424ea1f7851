// One walk in the graph's order that folds, reuses values and loads, and removes tests whose outcome is known.
//
// A value or a passed test is reused only where its block dominates. Memory is followed along edges; a loop's header
// forgets whatever the loop writes. Guards are sound to reuse because a failing one leaves the code.
#include <algorithm>
#include <map>

#include "compiler/ir/facts.h"
#include "compiler/ir/simplify.h"
#include "compiler/passes/passes.h"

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
      if (!enter_block()) continue;
      for (Node* node : std::exchange(block->nodes, {})) visit(node);
      facts_after_[block->id] = std::move(facts_);
    }
    if (changed_edges_) graph_.analyze();
    graph_.settle();
  }

 private:
  struct Entry {
    const Node* node;
    Block* from;  // It holds wherever this dominates.
    uint32_t next;
  };

  bool enter_block() {
    facts_ = {};
    bool is_first = true;
    for (const Block* predecessor : block_->predecessors) {
      if (predecessor->id >= block_->id || !is_reached_[predecessor->id]) continue;
      std::exchange(is_first, false) ? void(facts_ = facts_after_[predecessor->id])
                                     : facts_.intersect(facts_after_[predecessor->id]);
    }
    if (is_first && block_->id != 0) return false;
    is_reached_[block_->id] = true;
    if (block_->is_loop_header()) forget_what_loop_writes(*block_->loop);
    if (block_->predecessors.size() == 1) {
      for (Node* phi : block_->phis) phi->replacement = resolved((*phi)[0]);
      const Block& from = *block_->predecessors[0];
      if (from.last().is(Op::Branch))
        assume(from.successors[0] == block_ ? from.last().test : !from.last().test, from.last()[0], from.last()[1]);
    }
    return true;
  }

  void forget_what_loop_writes(const Loop& loop) {
    for (const Block* block : loop.blocks) {
      for (const Node* node : block->nodes) {
        if (node->writes()) facts_.forget(node->alias);
        if (node->clobbers_memory()) return;
      }
    }
  }

  static bool are_alike(const Node& a, const Node& b) {
    const bool tests = a.is(Op::Guard) || a.is(Op::Select);
    const bool same_test = a.test.relation == b.test.relation &&
                           (!tests || !is_floating(a[0]->type) || a.test.if_unordered == b.test.if_unordered);
    return a.op == b.op && a.type == b.type && a.value == b.value && a.memory_type == b.memory_type &&
           a.addressing == b.addressing && same_test &&
           std::equal(a.inputs.begin(), a.inputs.end(), b.inputs.begin(), b.inputs.end());
  }

  uint32_t& bucket_of(const Node& node) {
    uint64_t hash = static_cast<uint64_t>(node.op) + node.value * 64;
    for (const Node* input : node.inputs) hash = (hash + input->id) * 0x9e3779b97f4a7c15;
    return table_[(hash >> 32) & (table_.size() - 1)];
  }

  Node* find(const Node& node) {
    for (uint32_t at = bucket_of(node); at != 0; at = entries_[at].next) {
      if (are_alike(*entries_[at].node, node) && entries_[at].from->dominates(block_))
        return const_cast<Node*>(entries_[at].node);
    }
    return nullptr;
  }

  void remember(const Node& node) {
    uint32_t& bucket = bucket_of(node);
    entries_.push_back({&node, block_, bucket});
    bucket = entries_.size() - 1;
  }

  void assume(Test test, Node* a, Node* b) {
    Node* fact = graph_.make(Op::Guard, Type::Void, {a, b});
    fact->test = test;
    remember(*fact);
    facts_.learn(test, a, b);
  }

  bool has_held(Test test, Node* a, Node* b) {
    Node* inputs[] = {a, b};
    Node probe;
    probe.op = Op::Guard;
    probe.type = Type::Void;
    probe.test = test;
    probe.inputs = inputs;
    return find(probe) != nullptr;
  }

  bool is_implied(Test test, Node* a, Node* b) {
    if (has_held(test, a, b)) return true;
    if (test.relation >= Relation::Subtype || is_floating(a->type)) return false;
    if (has_held(test.swapped(), b, a)) return true;
    if (a->type != Type::Int) return false;
    // An index that was checked one way need not be checked the other.
    Node* zero = graph_.int_constant(0);
    if (test.relation == Relation::Lt) return range_of(b).least >= 0 && has_held(Relation::Below, a, b);
    return test.relation == Relation::Below && (has_held(Relation::Lt, a, b) || has_held(Relation::Gt, b, a)) &&
           (range_of(a).least >= 0 || has_held(Relation::Ge, a, zero));
  }

  std::optional<bool> decide(Node& node) {
    normalize(graph_, node.test, node.inputs[0], node.inputs[1]);
    if (const std::optional<bool> holds = facts_.decide(node.test, node[0], node[1])) return holds;
    if (is_implied(node.test, node[0], node[1])) return true;
    return is_implied(!node.test, node[0], node[1]) ? std::optional(false) : std::nullopt;
  }

  Node* add_pure(Node* node) {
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
    if (load->is_class_load() && facts_.type_of((*load)[0]).exact)
      return graph_.class_constant(*facts_.type_of((*load)[0]).klass);
    if (load->is_length_load() && (*load)[0]->is(Op::NewArray)) return (*(*load)[0])[0];
    if (load->alias == alias::kImmutable) return add_unless_known(load);
    Node* known = load->clobbers_memory() ? nullptr : facts_.loaded_by(*load);
    if (known == nullptr) {
      block_->append(load);
      facts_.note(*load);
      return load;
    }
    if (load->type != Type::Int || load->memory_type == BasicType::Int || load->memory_type == BasicType::Boolean)
      return known;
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

  void visit(Node* node) {
    for (Node*& input : node->inputs) input = resolved(input);
    if ((node->effect() == Effect::Pure || node->is(Op::Load)) && node->lanes == 0) {
      Node* value = node->is(Op::Load) ? add_load(node) : add_pure(node);
      if (value != node) node->replacement = value;
      return;
    }
    const std::optional<bool> holds = node->is(Op::Guard) || node->is(Op::Branch) ? decide(*node) : std::nullopt;
    if (node->is(Op::Branch) && holds) return keep_only_successor(*holds ? 0 : 1);
    if (holds == true) return;
    block_->append(node);
    facts_.note(*node);
    if (node->is(Op::Guard)) assume(node->test, (*node)[0], (*node)[1]);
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
