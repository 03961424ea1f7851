#include "optimizer/backend/traces.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "optimizer/graphs.h"

namespace ijen::ir {
namespace {

// The frequencies of a diamond's blocks, in the order in which they are written.
std::vector<double> traces_of_diamond(int likelier_side) {
  TestGraph test;
  EXPECT_EQ(test.read(fmt::format(R"(
entry: 100
  Branch.lt 0 1 -> other likelier
other: {} <- entry
  Goto -> merge
likelier: {} <- entry
  Goto -> merge
merge: 100 <- other likelier
  Return)",
                                  100 - likelier_side, likelier_side)),
            "");
  const Layout layout(test.graph);
  std::vector<double> frequencies;
  for (const Block* block : order_in_traces(test.graph, layout)) frequencies.push_back(block->frequency);
  return frequencies;
}

TEST(Traces, AMergeFollowsTheSideThatMostlyLeadsToIt) {
  EXPECT_THAT(traces_of_diamond(90), testing::ElementsAre(100, 90, 100, 10));
}

TEST(Traces, AMergeWaitsForSidesThatAreAlike) {
  EXPECT_THAT(traces_of_diamond(55), testing::ElementsAre(100, 55, 45, 100));
}

}  // namespace
}  // namespace ijen::ir
