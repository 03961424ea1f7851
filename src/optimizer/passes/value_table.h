// The values that have been computed and the tests that have been passed so far, for value numbering to find again.
#pragma once

#include <vector>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

class ValueTable {
 public:
  explicit ValueTable(const Graph& graph);

  // The node stands for any that is like it, wherever `block` dominates.
  void add(Node& node, const Block& block);
  // Each gives an earlier node that may be used in `block`, or null.
  Node* find(const Node& like, const Block& block) const;
  Node* find_test(Test test, Node* a, Node* b, const Block& block) const;

 private:
  static constexpr uint32_t kNoEntry = UINT32_MAX;

  struct Entry {
    Node* node;
    const Block* block;
    uint32_t next;  // In the same bucket.
  };

  size_t bucket_of(const Node& node) const;

  std::vector<uint32_t> buckets_;  // The newest entry of each.
  std::vector<Entry> entries_;
};

}  // namespace ijen::ir
