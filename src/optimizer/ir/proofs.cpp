#include "optimizer/ir/proofs.h"

namespace ijen::ir {
namespace {

// The `value` of a Cast that stays even if the class of its reference becomes known.
constexpr int64_t kLasting = 1;

bool proves_nothing(const Node* proof) { return proof == nullptr || proof->is_constant(); }

// Whether the value's definition shows that it is an instance of `klass`.
bool shows_by_itself(const Node& value, const Class* klass) {
  // Every test of an exact class is folded, and the code after one that fails is removed.
  if (value.known.exact || value.is_constant()) return true;
  return klass != nullptr && value.known.is_within(*klass);
}

// Whether that input is only handed on, to be used further on with the type that its Cast gives it.
bool passes_on(const Node& node, size_t input) {
  switch (node.op) {
    case Op::Phi: return true;
    case Op::Select: return input >= 2;
    case Op::Store: return input == node.address().size();
    default: return false;
  }
}

// `outer` comes to stand for both casts, so it must be found needless only if both would be.
void combine_casts(Node& outer, const Node& inner) {
  if (inner.value == kLasting) outer.value = kLasting;
  const bool implies_inner = inner.known.klass != nullptr && outer.known.is_within(*inner.known.klass);
  if (!implies_inner) outer.known.klass = nullptr;
}

}  // namespace

Node* one_for_both(Node* first, Node* second) {
  if (first->is_constant() || first == second) return second;
  return second->is_constant() ? first : nullptr;
}

Node* both(Graph& graph, Node* first, Node* second, AddNode add) {
  if (first == nullptr) return second;
  if (second == nullptr) return first;
  if (Node* one = one_for_both(first, second)) return one;
  return add(graph.make(Op::Both, Type::Proof, {first, second}));
}

Node* MergeProof::operator()() {
  if (reached_ == nullptr) {
    reached_ = graph_.make(Op::Reached, Type::Proof);
    if (graph_.has_proofs) merge_.append(reached_);
  }
  return reached_;
}

Node* cast(Graph& graph, Node* value, Class* klass, Node* proof, AddNode add) {
  // A Cast to a wider class would not do, as it may be found needless while this one is not.
  const bool has_it_already = value->is(Op::Cast) && value->proofs.typed == proof && value->known.klass == nullptr;
  if (has_it_already || proves_nothing(proof) || shows_by_itself(*value, klass)) return value;
  Node* node = graph.make(Op::Cast, Type::Ref, {value});
  node->known = {.klass = klass, .non_null = value->known.non_null};
  node->proofs.typed = proof;
  absorb_casts(graph, *node, add);
  return add(node);
}

Node* merge_casts(Graph& graph, Block& merge, std::span<Node* const> casts) {
  Node* merged = graph.clone(*casts[0]);
  merged->inputs[0] = without_casts(casts[0]);
  std::vector<Node*> proofs;
  for (const Node* one : casts) {
    proofs.push_back(one->proofs.typed);
    if (one->value == kLasting) merged->value = kLasting;
    if (one->known.klass != merged->known.klass) merged->known.klass = nullptr;
  }
  merged->proofs.typed = graph.make(Op::Phi, Type::Proof, proofs);
  merge.append(merged->proofs.typed);
  merge.append(merged);
  return merged;
}

bool is_needless(const Node& cast) {
  if (cast[0]->is_constant() || proves_nothing(cast.proofs.typed)) return true;
  return cast.value != kLasting && shows_by_itself(*cast[0], cast.known.klass);
}

void absorb_casts(Graph& graph, Node& node, AddNode add) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (passes_on(node, i)) continue;
    while (node[i]->is(Op::Cast)) {
      const Node& absorbed = *node[i];
      if (needs_object_proof(node) || node.is(Op::Cast))
        node.proofs.typed = both(graph, node.proofs.typed, resolved(absorbed.proofs.typed), add);
      if (node.is(Op::Cast)) combine_casts(node, absorbed);
      node.inputs[i] = resolved(absorbed[0]);
    }
  }
}

Node* forwarded(Graph& graph, const Node& load, Node* known, AddNode add) {
  if (truncates_int(load.memory_type)) return add(graph.make_narrow(known, load.memory_type));
  // A field's type is declared. But an element has the type that its users expect only because its array has, which no
  // test of the element would show. So the array's proof must stay with the value.
  const bool is_element = load.addressing == Addressing::Element && load.type == Type::Ref;
  if (!is_element || proves_nothing(load.proofs.typed) || load[0]->known.exact) return known;
  Node* node = graph.make(Op::Cast, Type::Ref, {known});
  node->value = kLasting;
  node->known = {.non_null = known->known.non_null};
  node->proofs.typed = load.proofs.typed;
  return add(node);
}

}  // namespace ijen::ir
