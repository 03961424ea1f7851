// Giving the builder's values their types, and the proofs of ir/proofs.h.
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
  if (klass != nullptr && type_of(value).is_within(*klass)) return known_as(value, *klass);
  return cast(value, klass, reached());
}

void MethodBuilder::learn_type(Node* value, KnownType type, Node* proof) {
  // The fact is about the reference under the casts, so it needs their proofs too.
  while (value->is(Op::Cast)) {
    proof = both(graph_, proof, value->proofs.typed, adder());
    value = value->input(0);
  }
  path_.facts.learn_type(value, type, proof);
}

KnownType MethodBuilder::declared_type(Class& user, PoolIndex descriptor, std::string_view type) {
  size_t dimensions = type.find_first_not_of('[');
  const std::string_view element = type.substr(dimensions);
  Class* klass = nullptr;
  if (element[0] == 'L') {
    const ptrdiff_t offset = element.data() - user.file->utf8(descriptor).text().data();
    klass = broker_.class_in_descriptor(user, descriptor, offset);
  } else if (dimensions > 0) {
    klass = &broker_.primitive_array(basic_type_of(element[0]));
    --dimensions;
  }
  if (klass == nullptr) return {};

  // The verifier lets any object pass for an interface, so such a declaration says no more than Object does.
  const bool is_object = dimensions == 0 && klass->super == nullptr;
  if (is_object || klass->is_interface()) return {.is_opaque = type[0] == 'L'};
  const bool is_exact = klass->is(acc::kFinal);
  for (; dimensions > 0; --dimensions) {
    klass = broker_.array_class(*klass);
    if (klass == nullptr) return {};
  }
  return {.klass = &broker_.keep(*klass), .exact = is_exact};
}

}  // namespace ijen::ir
