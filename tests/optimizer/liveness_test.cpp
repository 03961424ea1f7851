#include "optimizer/backend/liveness.h"

#include <gtest/gtest.h>

#include "optimizer/graphs.h"

namespace ijen::ir {
namespace {

// The allocator may spill such a phi at any node of its block, so no other value may have its slot there.
TEST(Liveness, APhiThatNothingUsesLastsToTheEndOfItsBlock) {
  TestGraph test;
  ASSERT_EQ(test.read(R"(
entry: 1
  %x:int = Parameter
  Goto -> next
next: 1 <- entry
  %unused:int = Phi %x
  %negated:int = Neg %x
  %doubled:int = Add %negated %negated
  Return %doubled)"),
            "");
  const Layout layout(test.graph);
  const Liveness liveness(test.graph, layout);
  const Block& next = *test.graph.blocks[1];
  const Node* returned = next.last()[0];
  EXPECT_EQ(liveness.hull_of(next.phis[0]).last, liveness.hull_of(returned).last);
}

}  // namespace

}  // namespace ijen::ir
