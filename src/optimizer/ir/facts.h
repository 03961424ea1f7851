// What is known at one point of the program: the types of references, and what memory holds.
//
// The builder and value numbering each carry a Facts along the paths that they walk. Both of its lists are short and
// forget their oldest entries, which keeps the cost of each step constant.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "optimizer/ir/graph.h"

namespace ijen::ir {

class Facts {
 public:
  KnownType type_of(const Node* value) const;
  // These say why type_of() gives what it does. They are null where the value's own definition shows it.
  Node* proof_of_non_null(const Node* value) const;
  Node* proof_of_class(const Node* value) const;
  // Learns what a Guard or a Passed has shown.
  void learn(Node& proof);
  void learn_type(const Node* value, KnownType type, Node* proof);
  // The outcome of a test, if it is known.
  std::optional<bool> decide(Test test, const Node* a, const Node* b) const;
  // Why decide() has an answer for a test of `a`.
  Node* proof_of_decision(const Node* a) const;

  // What the load would give, or null. A value that was stored may still need narrowing.
  Node* loaded_by(const Node& load) const;
  // Notes what a node that has just run has done to memory, or has found there.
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
  // The memory that `access` has read or written holds `value`.
  struct MemoryFact {
    const Node* access;
    Node* value;
  };

  TypeFact fact_about(const Node* value) const;

  std::vector<TypeFact> types_;
  std::vector<MemoryFact> memory_;
};

// What is known of a value that has one of two types.
KnownType either(KnownType first, KnownType second);

}  // namespace ijen::ir
