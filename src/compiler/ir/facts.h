// What is known at a point of the program: the types of references, and what memory holds.
//
// Both lists are short and forget their oldest entries, which keeps the cost of each step constant.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace ijen::ir {

class Facts {
 public:
  KnownType type_of(const Node* value) const;
  // From a test that has been seen to hold.
  void learn(Test test, Node* a, Node* b);
  void learn_type(Node* value, KnownType type);
  std::optional<bool> decide(Test test, const Node* a, const Node* b) const;

  // What the load would give, or null. A value that was stored may still need narrowing.
  Node* loaded_by(const Node& load) const;
  // After any node has run.
  void note(Node& node);
  void forget(uint32_t alias);

  // Keeps what both know.
  void intersect(const Facts& other);

 private:
  struct TypeFact {
    const Node* value;
    KnownType type;
  };
  struct MemoryFact {
    const Node* access;
    Node* value;
  };

  std::vector<TypeFact> types_;
  std::vector<MemoryFact> memory_;
};

// What holds of a value that is either.
KnownType either(KnownType first, KnownType second);

}  // namespace ijen::ir
