#include "optimizer/ir/facts.h"

#include <algorithm>

#include "optimizer/ir/simplify.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostFacts = 48;

template <class Fact>
void add(std::vector<Fact>& facts, Fact fact) {
  if (facts.size() == kMostFacts) facts.erase(facts.begin(), facts.begin() + kMostFacts / 4);
  facts.push_back(fact);
}

bool same_place(const Node& a, const Node& b) {
  return a.alias == b.alias && a.value == b.value && a.addressing == b.addressing && a.memory_type == b.memory_type &&
         std::ranges::equal(a.address(), b.address());
}

// A new object is not one that was there before it.
bool are_distinct_objects(const Node* a, const Node* b) {
  auto is_identified = [](const Node* node) { return node->is_allocation() || node->is(Op::Object); };
  auto is_older = [&](const Node* node) {
    return is_identified(node) || node->is(Op::Parameter) || node->is(Op::OsrLocal);
  };
  return a != b && ((is_identified(a) && is_identified(b)) || (a->is_allocation() && is_older(b)) ||
                    (b->is_allocation() && is_older(a)));
}

bool may_overlap(const Node& a, const Node& b) {
  if (a.alias != b.alias || are_distinct_objects(a[0], b[0])) return false;
  return a.addressing != Addressing::Element || b.addressing != Addressing::Element || a.memory_type != b.memory_type ||
         !a[1]->is(Op::Constant) || !b[1]->is(Op::Constant) || a[1] == b[1];
}

bool can_be_both(const Class& a, const Class& b) {
  if (a.is_subtype_of(b) || b.is_subtype_of(a) || (a.is_array() && b.is_array())) return true;
  return (a.is_interface() && !b.is(acc::kFinal)) || (b.is_interface() && !a.is(acc::kFinal));
}

}  // namespace

KnownType either(KnownType first, KnownType second) {
  KnownType result{nullptr, first.exact && second.exact && first.klass == second.klass,
                   first.non_null && second.non_null};
  if (first.klass == nullptr || second.klass == nullptr) return result;
  if (first.klass->is_subtype_of(*second.klass)) std::swap(first, second);
  result.klass = first.klass;
  while (result.klass != nullptr && !second.klass->is_subtype_of(*result.klass)) result.klass = result.klass->super;
  return result;
}

Facts::TypeFact Facts::fact_about(const Node* value) const {
  while (value->is(Op::Cast)) value = (*value)[0];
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
  KnownType& known = fact.type;
  if (type.non_null && !known.non_null) {
    known.non_null = true;
    fact.non_null_proof = proof;
  }
  // Only one class is kept: the newer, unless the older implies it.
  if (type.klass != nullptr && !known.exact &&
      (type.exact || known.klass == nullptr || !known.klass->is_subtype_of(*type.klass))) {
    known.klass = type.klass;
    known.exact = type.exact || (type.klass->is(acc::kFinal) && type.klass->kind != ClassKind::ObjectArray);
    fact.class_proof = proof;
  }
  std::erase_if(types_, [&](const TypeFact& old) { return old.value == fact.value; });
  add(types_, fact);
}

void Facts::learn(Node& proof) {
  const Relation relation = proof.test.relation;
  const Node* a = proof[0];
  const Node* b = proof[1];
  if (!b->is(Op::Constant)) return;
  if (a->type == Type::Ref && relation == Relation::Ne) learn_type(a, {nullptr, false, true}, &proof);
  if (a->is_class_load() && (relation == Relation::Eq || relation == Relation::Subtype))
    learn_type((*a)[0], {&class_of_constant(b), relation == Relation::Eq, true}, &proof);
}

Node* Facts::proof_of_decision(const Node* a) const {
  if (a->type == Type::Ref) return proof_of_non_null(a);
  return a->is_class_load() ? proof_of_class((*a)[0]) : nullptr;
}

std::optional<bool> Facts::decide(Test test, const Node* a, const Node* b) const {
  const bool is_negated = (static_cast<int>(test.relation) & 1) != 0;
  const Relation relation = (is_negated ? !test : test).relation;
  if (a->type == Type::Ref && (are_distinct_objects(a, b) || (b->is_constant(0) && type_of(a).non_null)))
    return is_negated;
  if (a->is_class_load() && b->is(Op::Constant)) {
    const KnownType known = type_of((*a)[0]);
    const Class& wanted = class_of_constant(b);
    if (known.klass != nullptr && relation == Relation::Subtype) {
      if (known.klass->is_subtype_of(wanted)) return !is_negated;
      if (known.exact || !can_be_both(*known.klass, wanted)) return is_negated;
    } else if (known.klass != nullptr && relation == Relation::Eq) {
      if (known.exact) return (known.klass == &wanted) != is_negated;
      if (!wanted.is_subtype_of(*known.klass)) return is_negated;
    }
  }
  return evaluate(test, a, b);
}

Node* Facts::loaded_by(const Node& load) const {
  if (load.addressing == Addressing::Field && load[0]->is(Op::Box) && load.memory_type == load[0]->memory_type &&
      load.value == Object::kHeaderSize)
    return (*load[0])[0];
  for (const MemoryFact& fact : memory_) {
    if (same_place(*fact.access, load)) return fact.value;
  }
  return nullptr;
}

void Facts::forget(uint32_t alias) {
  std::erase_if(memory_, [&](const MemoryFact& fact) {
    return alias == alias::kAnything ? fact.access->alias != alias::kImmutable : fact.access->alias == alias;
  });
}

void Facts::note(Node& node) {
  if (node.clobbers_memory() || node.is(Op::Copy) || node.lanes != 0) {
    if (node.writes()) forget(node.written_alias());
    return;
  }
  if (node.is(Op::Store)) {
    std::erase_if(memory_, [&](const MemoryFact& fact) { return may_overlap(*fact.access, node); });
  }
  if ((node.is(Op::Load) || node.is(Op::Store)) && node.alias != alias::kUnstable) {
    add(memory_, {&node, node.is(Op::Load) ? &node : node.inputs.back()});
  }
}

void Facts::intersect(const Facts& other, FunctionRef<Node*()> merged) {
  // What either side knows with no test holds everywhere, and the merge knows no more than that.
  auto common = [&](bool is_needed, Node* ours, Node* theirs) -> Node* {
    if (!is_needed || ours == nullptr || theirs == nullptr) return nullptr;
    return ours == theirs ? ours : merged();
  };
  for (TypeFact& fact : types_) {
    const TypeFact theirs = other.fact_about(fact.value);
    fact.type = either(fact.type, theirs.type);
    fact.non_null_proof = common(fact.type.non_null, fact.non_null_proof, theirs.non_null_proof);
    fact.class_proof = common(fact.type.klass != nullptr, fact.class_proof, theirs.class_proof);
  }
  std::erase_if(types_, [](const TypeFact& fact) { return fact.type.klass == nullptr && !fact.type.non_null; });
  std::erase_if(memory_, [&](const MemoryFact& fact) { return other.loaded_by(*fact.access) != fact.value; });
}

}  // namespace ijen::ir
