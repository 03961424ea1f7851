#include "optimizer/ir/facts.h"

#include <algorithm>

#include "optimizer/ir/evaluate.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostFacts = 48;

template <class Fact>
void add_fact(std::vector<Fact>& facts, Fact fact) {
  if (facts.size() == kMostFacts) facts.erase(facts.begin(), facts.begin() + kMostFacts / 4);
  facts.push_back(fact);
}

bool access_same_memory(const Node& a, const Node& b) {
  return a.alias == b.alias && a.value == b.value && a.addressing == b.addressing && a.memory_type == b.memory_type &&
         std::ranges::equal(a.address(), b.address());
}

// Two constants or allocations are different objects, and a new object is none that the method was given.
bool are_distinct_objects(const Node* a, const Node* b) {
  auto is_identified = [](const Node* node) { return node->is_allocation() || node->is(Op::Object); };
  auto is_given = [](const Node* node) { return node->is(Op::Parameter) || node->is(Op::OsrLocal); };
  if (a == b) return false;
  if (is_identified(a) && is_identified(b)) return true;
  return (a->is_allocation() && is_given(b)) || (b->is_allocation() && is_given(a));
}

bool have_distinct_indexes(const Node& a, const Node& b) {
  return a.is_element_access() && b.is_element_access() && a.memory_type == b.memory_type && a[1]->is_constant() &&
         b[1]->is_constant() && a[1] != b[1];
}

bool may_overlap(const Node& a, const Node& b) {
  return a.alias == b.alias && !are_distinct_objects(a[0], b[0]) && !have_distinct_indexes(a, b);
}

// Whether one object can be an instance of both.
bool can_be_both(const Class& a, const Class& b) {
  if (a.is_subtype_of(b) || b.is_subtype_of(a) || (a.is_array() && b.is_array())) return true;
  return (a.is_interface() && !b.is(acc::kFinal)) || (b.is_interface() && !a.is(acc::kFinal));
}

// Whether the class of an object of the `known` type has that relation, which is no negation, to `wanted`.
std::optional<bool> decide_class_test(Relation relation, KnownType known, const Class& wanted) {
  if (known.klass == nullptr) return std::nullopt;
  if (relation == Relation::Subtype) {
    if (known.klass->is_subtype_of(wanted)) return true;
    if (known.exact || !can_be_both(*known.klass, wanted)) return false;
  } else if (relation == Relation::Eq) {
    if (known.exact) return known.klass == &wanted;
    if (!wanted.is_subtype_of(*known.klass)) return false;
  }
  return std::nullopt;
}

// Only one class is kept for a value: the newer, unless the older implies it.
bool replaces_class(KnownType newer, KnownType older) {
  if (newer.klass == nullptr || older.exact) return false;
  return newer.exact || !older.is_within(*newer.klass);
}

bool loads_number_of_box(const Node& load) {
  return load.addressing == Addressing::Field && load[0]->is(Op::Box) && load.memory_type == load[0]->memory_type &&
         load.value == Object::kFirstFieldOffset;
}

}  // namespace

KnownType either(KnownType first, KnownType second) {
  KnownType result{.exact = first.exact && second.exact && first.klass == second.klass,
                   .non_null = first.non_null && second.non_null};
  if (first.klass == nullptr || second.klass == nullptr) return result;
  if (first.klass->is_subtype_of(*second.klass)) std::swap(first, second);
  result.klass = first.klass;
  while (result.klass != nullptr && !second.klass->is_subtype_of(*result.klass)) result.klass = result.klass->super;
  return result;
}

Facts::TypeFact Facts::fact_about(const Node* value) const {
  while (value->is(Op::Cast)) value = value->input(0);
  for (const TypeFact& fact : types_) {
    if (fact.value == value) return fact;
  }
  return {value, value->known};
}

KnownType Facts::type_of(const Node* value) const { return fact_about(value).type; }
Node* Facts::proof_of_non_null(const Node* value) const { return fact_about(value).non_null_proof; }
Node* Facts::proof_of_class(const Node* value) const { return fact_about(value).class_proof; }

void Facts::learn_type(const Node* value, KnownType type, Node* proof) {
  TypeFact fact = fact_about(value);
  if (type.non_null && !fact.type.non_null) {
    fact.type.non_null = true;
    fact.non_null_proof = proof;
  }
  if (replaces_class(type, fact.type)) {
    fact.type.klass = type.klass;
    fact.type.exact = type.exact || has_no_subtypes(*type.klass);
    fact.class_proof = proof;
  }
  std::erase_if(types_, [&](const TypeFact& old) { return old.value == fact.value; });
  add_fact(types_, fact);
}

void Facts::learn(Node& proof) {
  const Relation relation = proof.test.relation;
  const Node* a = proof[0];
  const Node* b = proof[1];
  if (!b->is_constant()) return;
  if (a->type == Type::Ref && relation == Relation::Ne) learn_type(a, {.non_null = true}, &proof);
  if (a->is_class_load() && (relation == Relation::Eq || relation == Relation::Subtype)) {
    const KnownType shown{.klass = &class_of_constant(b), .exact = relation == Relation::Eq, .non_null = true};
    learn_type(a->input(0), shown, &proof);
  }
}

Node* Facts::proof_of_decision(const Node* a) const {
  if (a->type == Type::Ref) return proof_of_non_null(a);
  return a->is_class_load() ? proof_of_class(a->input(0)) : nullptr;
}

std::optional<bool> Facts::decide(Test test, const Node* a, const Node* b) const {
  if (is_negation(test.relation)) return opposite(decide(!test, a, b));
  if (a->type == Type::Ref) {
    const bool differ = are_distinct_objects(a, b) || (b->is_constant(0) && type_of(a).non_null);
    if (differ) return false;
  }
  if (a->is_class_load() && b->is_constant()) {
    const std::optional<bool> holds = decide_class_test(test.relation, type_of(a->input(0)), class_of_constant(b));
    if (holds.has_value()) return holds;
  }
  return evaluate(test, a, b);
}

Node* Facts::loaded_by(const Node& load) const {
  if (loads_number_of_box(load)) return load[0]->input(0);
  for (const MemoryFact& fact : memory_) {
    if (access_same_memory(*fact.access, load)) return fact.value;
  }
  return nullptr;
}

void Facts::forget(uint32_t alias) {
  std::erase_if(memory_, [&](const MemoryFact& fact) {
    return alias == alias::kAnything ? fact.access->alias != alias::kImmutable : fact.access->alias == alias;
  });
}

void Facts::note(Node& node) {
  const bool is_simple_access = node.is_load_or_store() && !node.clobbers_memory() && node.lanes == 0;
  if (!is_simple_access) {
    if (node.writes()) forget(node.written_alias());
    return;
  }
  if (node.is(Op::Store))
    std::erase_if(memory_, [&](const MemoryFact& fact) { return may_overlap(*fact.access, node); });
  if (node.alias != alias::kUnstable) add_fact(memory_, {&node, node.is(Op::Load) ? &node : node.inputs.back()});
}

void Facts::intersect(const Facts& other, FunctionRef<Node*()> merged) {
  // What either side knows without a proof holds everywhere, and the merge knows no more than that.
  auto common_proof = [&](Node* ours, Node* theirs) -> Node* {
    if (ours == nullptr || theirs == nullptr) return nullptr;
    return ours == theirs ? ours : merged();
  };
  for (TypeFact& fact : types_) {
    const TypeFact theirs = other.fact_about(fact.value);
    fact.type = either(fact.type, theirs.type);
    fact.non_null_proof = fact.type.non_null ? common_proof(fact.non_null_proof, theirs.non_null_proof) : nullptr;
    fact.class_proof = fact.type.klass != nullptr ? common_proof(fact.class_proof, theirs.class_proof) : nullptr;
  }
  std::erase_if(types_, [](const TypeFact& fact) { return fact.type.klass == nullptr && !fact.type.non_null; });
  std::erase_if(memory_, [&](const MemoryFact& fact) { return other.loaded_by(*fact.access) != fact.value; });
}

}  // namespace ijen::ir
