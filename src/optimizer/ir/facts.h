// What is known at a point of the program: the types of references, and what memory holds.
//
// Both lists are short and forget their oldest entries, which keeps the cost of each step constant.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "optimizer/ir/graph.h"

namespace ijen::ir {

class Facts {
 public:
  KnownType type_of(const Node* value) const;
  // Why type_of() says what it does. Null where the value's own definition shows it.
  Node* proof_of_non_null(const Node* value) const;
  Node* proof_of_class(const Node* value) const;

  // From a Guard or a Passed.
  void learn(Node& proof);
  void learn_type(const Node* value, KnownType type, Node* proof);
  std::optional<bool> decide(Test test, const Node* a, const Node* b) const;
  // Why decide() has an answer for a test of `a`.
  Node* proof_of_decision(const Node* a) const;

  // What the load would give, or null. A value that was stored may still need narrowing.
  Node* loaded_by(const Node& load) const;
  // After any node has run.
  void note(Node& node);
  void forget(uint32_t alias);

  // Keeps what both know. Where their reasons differ, `merged` gives a proof that is good after the merge.
  void intersect(const Facts& other, FunctionRef<Node*()> merged);

 private:
  struct TypeFact {
    const Node* value;
    KnownType type;
    Node* non_null_proof = nullptr;
    Node* class_proof = nullptr;
  };
  struct MemoryFact {
    const Node* access;
    Node* value;
  };

  TypeFact fact_about(const Node* value) const;

  std::vector<TypeFact> types_;
  std::vector<MemoryFact> memory_;
};

// What holds of a value that is either.
KnownType either(KnownType first, KnownType second);

}  // namespace ijen::ir
