#include "optimizer/ir/evaluate.h"

#include <cmath>

#include "optimizer/ir/range.h"

namespace ijen::ir {
namespace {

// The functions here that evaluate take only relations that are no negations.

template <class Number>
std::optional<bool> compare_ranges(Relation relation, Number a_least, Number a_most, Number b_least, Number b_most) {
  if (relation == Relation::Gt || relation == Relation::Above)
    return compare_ranges(Relation::Lt, b_least, b_most, a_least, a_most);
  if (relation == Relation::Eq) {
    if (a_most < b_least || a_least > b_most) return false;
    if (a_least == a_most && b_least == b_most) return true;
    return std::nullopt;
  }
  if (a_most < b_least) return true;
  if (a_least >= b_most) return false;
  return std::nullopt;
}

template <class Number>
std::optional<bool> compare_numbers(Relation relation, Number a, Number b) {
  return compare_ranges(relation, a, a, b, b);
}

std::optional<bool> evaluate_floating(Test test, const Node* a, const Node* b) {
  if (!a->is_constant() || !b->is_constant()) return std::nullopt;
  const double x = floating_value(a);
  const double y = floating_value(b);
  if (std::isnan(x) || std::isnan(y)) return test.if_unordered;
  return compare_numbers(test.relation, x, y);
}

std::optional<bool> evaluate_subtype(const Node* a, const Node* b) {
  if (!b->is_constant()) return std::nullopt;
  const Class& super = class_of_constant(b);
  if (a->is_constant()) return class_of_constant(a).is_subtype_of(super);
  const bool is_class_object = super.super == nullptr && !super.is_primitive();
  if (is_class_object && a->is_class_load()) return true;
  return std::nullopt;
}

// Of two different nodes.
std::optional<bool> evaluate_same_object(const Node* a, const Node* b) {
  if (a->is(Op::Object) && b->is(Op::Object)) return false;
  if (a->known.non_null && b->is_constant(0)) return false;
  return std::nullopt;
}

std::optional<bool> evaluate_integers(Relation relation, const Node* a, const Node* b) {
  const Range x = range_of(a);
  const Range y = range_of(b);
  const bool is_unsigned = relation == Relation::Below || relation == Relation::Above;
  if (!is_unsigned || (x.least >= 0 && y.least >= 0)) return compare_ranges(relation, x.least, x.most, y.least, y.most);
  if (!a->is_constant() || !b->is_constant()) return std::nullopt;
  return compare_numbers<uint64_t>(relation, a->value, b->value);
}

// `compare(x, y) < 0` is `x < y`.
void look_through_compare(Graph& graph, Test& test, Node*& a, Node*& b) {
  const Node& compare = *a;
  const Node* result_for_nan = graph.int_constant(static_cast<int32_t>(compare.value));
  test.if_unordered = evaluate(test, result_for_nan, b).value_or(false);
  a = compare[0];
  b = compare[1];
  normalize(graph, test, a, b);
}

// `(x < y ? 1 : 0) != 0` is `x < y`.
void look_through_select(Test& test, Node*& a, Node*& b) {
  const Node& select = *a;
  if (!select[2]->is_constant() || !select[3]->is_constant()) return;
  const std::optional<bool> for_first = evaluate(test, select[2], b);
  const std::optional<bool> for_second = evaluate(test, select[3], b);
  if (for_first == for_second) return;
  test = *for_first ? select.test : !select.test;
  a = select[0];
  b = select[1];
}

}  // namespace

void normalize(Graph& graph, Test& test, Node*& a, Node*& b) {
  if (is_subtyping(test.relation)) {
    if (b->is_constant() && has_no_subtypes(class_of_constant(b)))
      test = test.relation == Relation::Subtype ? Relation::Eq : Relation::Ne;
    return;
  }
  if (a->effect() == Effect::Floats && !b->is_constant()) {
    std::swap(a, b);
    test = test.swapped();
  }
  if (!b->is_constant() || a->type != Type::Int) return;
  if (a->is(Op::Compare) && b->value == 0) {
    look_through_compare(graph, test, a, b);
  } else if (a->is(Op::Select) && !a->input(0)->peeks_at_weak && !a->input(1)->peeks_at_weak) {
    // A referent that is compared again at a later place would be kept alive until there.
    look_through_select(test, a, b);
  }
}

std::optional<bool> evaluate(Test test, const Node* a, const Node* b) {
  if (is_negation(test.relation)) return opposite(evaluate(!test, a, b));
  if (is_floating(a->type)) return evaluate_floating(test, a, b);
  if (a == b) return test.relation == Relation::Eq || test.relation == Relation::Subtype;
  if (test.relation == Relation::Subtype) return evaluate_subtype(a, b);
  if (a->type == Type::Ref) return evaluate_same_object(a, b);
  return evaluate_integers(test.relation, a, b);
}

std::optional<bool> evaluate(Relation relation, Range a, Range b) {
  if (is_negation(relation)) return opposite(evaluate(negated(relation), a, b));
  return compare_ranges(relation, a.least, a.most, b.least, b.most);
}

}  // namespace ijen::ir
