// How the VectorBody follows a reduction from its phi to its next value.
//
// Each link of that chain combines the total with a term, always by the same operation, or chooses between totals. Then
// each lane can keep a total of its own. They are combined in another order than iterations are, which would show in a
// floating sum. A term or a test that depends on the total makes lanes_of() fail.
#include <algorithm>

#include "optimizer/passes/vector_body.h"

namespace ijen::ir {

class VectorBody::Accumulator {
 public:
  Accumulator(VectorBody& body, const Node& phi, Node* so_far) : body_(body), type_(lane_type_for(phi.type)) {
    totals_[&phi] = so_far;
    auto is_link = [this](const Node* input) { return totals_.contains(input); };
    for (const Block* block : body.loop_.blocks) {
      block->for_each_node([&](const Node* node) {
        const bool is_of_header = node->is(Op::Phi) && block == body.loop_.header;
        if (!is_of_header && std::ranges::any_of(node->inputs, is_link)) totals_[node] = nullptr;
      });
    }
  }

  Accumulated run(Node* next_value) {
    Node* total = total_after(next_value);
    if (!op_) body_.builder_.fail();
    return {op_.value_or(Op::Add), total};
  }

 private:
  Node* total_after(Node* link) {
    const auto found = totals_.find(link);
    if (found == totals_.end() || lane_type_for(link->type) != type_) return body_.fail(type_);
    if (found->second == nullptr) found->second = follow(*link);
    return found->second;
  }

  Node* follow(Node& link) {
    if (const std::optional<Choice> choice = as_choice(link)) {
      if (const std::optional<Op> op = extreme_of(*choice)) return combine(*op, choice->if_so, choice->if_not);
    }
    if (link.is(Op::Select) || link.is(Op::Phi))
      return body_.choose(link, [this](Node* input) { return total_after(input); });
    const bool is_extreme = link.is(Op::Min) || link.is(Op::Max);
    const bool is_associative = is_extreme || (is_integer(link.type) && (is_commutative(link.op) || link.is(Op::Sub)));
    return is_associative ? combine(link.op, link[0], link[1]) : body_.fail(type_);
  }

  // `if (x > most) most = x` is a Max.
  static std::optional<Op> extreme_of(const Choice& choice) {
    const Node& test = *choice.test;
    const Relation relation = test.test.relation;
    if (!is_integer(test[0]->type) || !is_signed_order(relation)) return std::nullopt;
    const bool first_is_greater = relation == Relation::Gt || relation == Relation::Ge;
    if (choice.if_so == test[0] && choice.if_not == test[1]) return first_is_greater ? Op::Max : Op::Min;
    if (choice.if_so == test[1] && choice.if_not == test[0]) return first_is_greater ? Op::Min : Op::Max;
    return std::nullopt;
  }

  Node* combine(Op op, Node* total, Node* term) {
    const Op kind = op == Op::Sub ? Op::Add : op;  // A sum may also subtract.
    if (op_.value_or(kind) != kind) return body_.fail(type_);
    op_ = kind;
    if (op != Op::Sub && !totals_.contains(total)) std::swap(total, term);
    Node* so_far = total_after(total);
    return body_.builder_.binary(op, so_far, body_.own_lanes_of(term));
  }

  VectorBody& body_;
  const BasicType type_;
  std::optional<Op> op_;
  std::unordered_map<const Node*, Node*> totals_;  // For all that depends on the phi. Null until it has been followed.
};

VectorBody::Accumulated VectorBody::accumulate(const Node& phi, Node* so_far) {
  return Accumulator(*this, phi, so_far).run(phi[1]);
}

}  // namespace ijen::ir
