#include "optimizer/backend/node_facts.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "optimizer/graphs.h"

namespace ijen::ir {
namespace {

// For each sequentially consistent store among the nodes, whether it keeps its fence.
std::vector<bool> fences_in(const std::string& nodes) {
  TestGraph test;
  EXPECT_EQ(test.read("entry: 1\n  %p:ref = Parameter class=Point non_null\n" + nodes + "\n  Return"), "");
  const NodeFacts facts(test.graph);
  std::vector<bool> fences;
  for (const Node* node : test.graph.blocks[0]->nodes) {
    if (node->is(Op::Store) && node->order == MemoryOrder::SequentiallyConsistent)
      fences.push_back(!facts.needs_no_fence(*node));
  }
  return fences;
}

TEST(NodeFacts, StoresInARowShareTheLastFence) {
  EXPECT_THAT(fences_in(R"(
  Store.seq_cst Point.x %p 1
  Store Point.y %p 2
  Store.seq_cst Point.y %p 3)"),
              testing::ElementsAre(false, true));
}

TEST(NodeFacts, ALoadOrAGuardNeedsTheFenceBeforeIt) {
  EXPECT_THAT(fences_in(R"(
  Store.seq_cst Point.x %p 1
  %y:int = Load Point.y %p
  Store.seq_cst Point.x %p 2
  Guard.lt %y 5
  Store.seq_cst Point.x %p 3)"),
              testing::ElementsAre(true, true, true));
}

TEST(NodeFacts, AStoreToAnObjectThatHasNotEscapedHasNoFenceToShare) {
  EXPECT_THAT(fences_in(R"(
  %new:ref = New Point
  Store.seq_cst Point.x %p 1
  Store.seq_cst Point.x %new 2
  %y:int = Load Point.y %p
  %holder:ref = Parameter slot=1 class=Holder non_null
  Store Holder.content %holder %new
  Store.seq_cst Point.x %new %y)"),
              testing::ElementsAre(true, false, true));
}

}  // namespace
}  // namespace ijen::ir
