#include "optimizer/ir/proofs.h"

namespace ijen::ir {
namespace {

// The value of a Cast that stays even if the class of its reference becomes known.
constexpr int64_t kLasting = 1;

bool proves_nothing(const Node* proof) { return proof == nullptr || proof->is(Op::Constant); }

bool shows_by_itself(const Node& value, const Class* klass) {
  // Every test of an exact class is folded, and the code after one that fails is removed.
  if (value.known.exact || value.is(Op::Constant)) return true;
  return klass != nullptr && value.known.klass != nullptr && value.known.klass->is_subtype_of(*klass);
}

bool passes_on(const Node& node, size_t input) {
  switch (node.op) {
    case Op::Phi: return true;
    case Op::Select: return input >= 2;
    case Op::Store: return input == node.address().size();
    default: return false;
  }
}

}  // namespace

Node* both(Graph& graph, Node* first, Node* second, AddNode add) {
  if (proves_nothing(first) || first == second) return second;
  if (proves_nothing(second)) return first;
  return add(graph.make(Op::Both, Type::Proof, {first, second}));
}

Node* cast(Graph& graph, Node* value, Class* klass, Node* proof, AddNode add) {
  // A Cast to a wider class would not do, as it may be found needless while this one is not.
  const bool has_it_already = value->is(Op::Cast) && value->proofs.typed == proof && value->known.klass == nullptr;
  if (has_it_already || proves_nothing(proof) || shows_by_itself(*value, klass)) return value;
  Node* node = graph.make(Op::Cast, Type::Ref, {value});
  node->known = {klass, false, value->known.non_null};
  node->proofs.typed = proof;
  absorb_casts(graph, *node, add);
  return add(node);
}

bool is_needless(const Node& cast) {
  if (cast[0]->is(Op::Constant) || proves_nothing(cast.proofs.typed)) return true;
  return cast.value != kLasting && shows_by_itself(*cast[0], cast.known.klass);
}

void absorb_casts(Graph& graph, Node& node, AddNode add) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (passes_on(node, i)) continue;
    for (Node*& input = node.inputs[i]; input->is(Op::Cast); input = resolved((*input)[0])) {
      if (!needs_object_proof(node) && !node.is(Op::Cast)) continue;
      node.proofs.typed = both(graph, node.proofs.typed, resolved(input->proofs.typed), add);
      if (!node.is(Op::Cast)) continue;
      // It now stands for both, so it is needless only if both would be.
      node.value |= input->value;
      const Class* inner = input->known.klass;
      if (inner == nullptr || (node.known.klass != nullptr && !node.known.klass->is_subtype_of(*inner)))
        node.known.klass = nullptr;
    }
  }
}

Node* forwarded(Graph& graph, const Node& load, Node* known, AddNode add) {
  // A field's type is declared. But an element has the type that its users expect only because its array has, and
  // that no test of the element would show.
  const bool is_element = load.addressing == Addressing::Element && load.type == Type::Ref;
  if (!is_element || proves_nothing(load.proofs.typed) || load[0]->known.exact) return known;
  Node* node = graph.make(Op::Cast, Type::Ref, {known});
  node->value = kLasting;
  node->known = {nullptr, false, known->known.non_null};
  node->proofs.typed = load.proofs.typed;
  return add(node);
}

}  // namespace ijen::ir
