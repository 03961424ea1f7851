#include <gtest/gtest.h>

#include "optimizer/graphs.h"
#include "optimizer/ir/budget.h"
#include "optimizer/passes/pipeline.h"

namespace ijen::ir {
namespace {

// Makes nodes that are in no block, which take more than a megabyte.
void bloat(Graph& graph) {
  for (int i = 0; i < 20'000; ++i) graph.make(Op::Reached, Type::Proof);
}

class BudgetTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(test.read("entry: 1\n  Return"), ""); }

  TestGraph test;
};

TEST_F(BudgetTest, ALargeGraphIsWithinTheUsualOne) {
  bloat(test.graph);
  EXPECT_STREQ(optimize(test.graph), nullptr);
}

TEST_F(BudgetTest, TooMuchMemoryEndsTheCompilation) {
  test.graph.budget.most_bytes = MiB;
  bloat(test.graph);
  EXPECT_STREQ(optimize(test.graph), "it takes too much memory");
}

TEST_F(BudgetTest, TooMuchTimeEndsTheCompilation) {
  test.graph.budget.most_nanos = -1;
  bloat(test.graph);
  EXPECT_STREQ(optimize(test.graph), "it takes too long");
}

}  // namespace

}  // namespace ijen::ir
