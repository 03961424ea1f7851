// Graphs for tests, from text.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "optimizer/ir/checker.h"
#include "optimizer/ir/graph.h"
#include "optimizer/ir/text.h"

namespace ijen::ir {

class GraphTest : public testing::Test {
 protected:
  void read(std::string_view text) {
    ASSERT_EQ(read_text(graph, text), "");
    graph.analyze();
    ASSERT_EQ(check(graph), "");
  }

  void run(std::initializer_list<void (*)(Graph&)> passes) {
    for (auto* pass : passes) {
      pass(graph);
      ASSERT_EQ(check(graph), "") << to_text(graph);
    }
  }

  // For the passes that come after forget_proofs.
  void read_without_proofs(std::string_view text) {
    graph.has_proofs = false;
    read(text);
  }

  template <class Wanted>
  int count_if(Wanted wanted) const {
    int count = 0;
    for (const Block* block : graph.blocks)
      count += static_cast<int>(std::count_if(block->nodes.begin(), block->nodes.end(), wanted));
    return count;
  }
  int count(Op op) const {
    return count_if([&](const Node* node) { return node->is(op); });
  }
  int count_in_loops(Op op) const {
    return count_if([&](const Node* node) { return node->is(op) && node->block->loop != nullptr; });
  }

  Graph graph;
};

// for (int i = 1; i < %limit; i++) { `body` }, with the int arrays %a and %b.
inline std::string counted_loop(std::string_view body) {
  return R"(
b0: 1
  %a:ref = Parameter non_null
  %b:ref = Parameter value=1
  %limit:int = Parameter value=2
  %length:int = Load.int.field alias=0 value=8 %a
  Goto [ 0 %a %b %limit ] ->b1
b1: 1000 b0 b2
  %i:int = Phi 1:int %next
  Poll [ 0 %a %b %limit %i ]
  Branch.lt %i %limit ->b2 ->b3
b2: 999 b1
)" + std::string(body) +
         R"(
  %next:int = Add %i 1:int
  Goto ->b1
b3: 1 b1
  Return
)";
}

}  // namespace ijen::ir
