// Simplifying a test, and deciding it from its operands alone. Facts::decide() also knows the tests before it.
#pragma once

#include <optional>

#include "optimizer/ir/graph.h"
#include "optimizer/ir/range.h"

namespace ijen::ir {

// Rewrites a test into its simplest form, with any constant second.
void normalize(Graph& graph, Test& test, Node*& a, Node*& b);

// The outcome of a test, if constants or ranges decide it.
std::optional<bool> evaluate(Test test, const Node* a, const Node* b);

// The same for any two integers in those ranges. The relation is not an unsigned one.
std::optional<bool> evaluate(Relation relation, Range a, Range b);

inline std::optional<bool> opposite(std::optional<bool> outcome) {
  if (!outcome.has_value()) return std::nullopt;
  return !*outcome;
}

// An array of references is marked final, but has subtypes if its elements do.
inline bool has_no_subtypes(const Class& klass) {
  return klass.is(acc::kFinal) && klass.kind != ClassKind::ObjectArray;
}

}  // namespace ijen::ir
