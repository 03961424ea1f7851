// Giving the builder's values the proofs of ir/proofs.h.
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {

Node* MethodBuilder::proof_of_non_null(Node* object) {
  // The facts are short, and may have forgotten the check.
  return type_of(object).non_null ? path_.facts.proof_of_non_null(object) : reached();
}

Node* MethodBuilder::known_as(Node* value, Class& klass) {
  return cast(value, &klass, path_.facts.proof_of_class(value));
}

Node* MethodBuilder::trusted_as(Node* value, Class* klass) {
  const KnownType known = type_of(value);
  if (klass != nullptr && known.klass != nullptr && known.klass->is_subtype_of(*klass)) return known_as(value, *klass);
  return cast(value, klass, reached());
}

void MethodBuilder::learn_type(Node* value, KnownType type, Node* proof) {
  // The fact is about the reference itself, so it needs what its casts have.
  for (; value->is(Op::Cast); value = (*value)[0]) proof = both(graph_, proof, value->proofs.typed, adder());
  path_.facts.learn_type(value, type, proof);
}

}  // namespace ijen::ir
