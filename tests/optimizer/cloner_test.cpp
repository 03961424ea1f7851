#include "optimizer/ir/cloner.h"

#include <gtest/gtest.h>

#include "optimizer/graphs.h"
#include "optimizer/ir/uses.h"

namespace ijen::ir {
namespace {

constexpr std::string_view kDiamond = R"(entry: 1
  %x:int = Parameter
  Branch.lt %x 0 -> left right
left: 0.75 <- entry
  Goto -> merge
right: 0.25 <- entry
  Goto -> merge
merge: 1 <- left right
  %y:int = Phi 1 %x
  %sum:int = Add %y %x
  Call Sink.take null [ 0: %sum ]
  Catch -> returned landing
returned: 0.5 <- merge
  Return %sum
landing: 0.1 <- merge
  %thrown:ref = Caught
  Throw %thrown
)";

TEST(Cloner, APredecessorGetsItsOwnCopyOfAMerge) {
  TestGraph test;
  ASSERT_EQ(test.read(kDiamond), "");
  Block* merge = test.graph.blocks[3];
  duplicate_for(test.graph, *merge->predecessors[0], {&merge, 1});
  ASSERT_EQ(check(test.graph), "") << test.text();
  EXPECT_EQ(test.text(), R"(entry: 1
  %x:int = Parameter
  Branch.lt %x 0 -> left right
left: 0.75 <- entry
  %1:int = Add 1 %x
  Call Sink.take null [ 0: %1 ]
  Catch -> b1 b2
b1: 0.375 <- left
  Goto -> b4
b2: 0.075 <- left
  %2:ref = Caught
  Goto -> b6
right: 0.25 <- entry
  Goto -> merge
merge: 0.25 <- right
  %y:int = Phi %x
  %sum:int = Add %y %x
  Call Sink.take null [ 0: %sum ]
  Catch -> b3 b5
b3: 0.125 <- merge
  Goto -> b4
b4: 0.5 <- b3 b1
  %3:int = Phi %sum %1
  Goto -> returned
returned: 0.5 <- b4
  Return %3
b5: 0.025 <- merge
  %thrown:ref = Caught
  Goto -> b6
b6: 0.1 <- b5 b2
  %4:ref = Phi %thrown %2
  Goto -> landing
landing: 0.1 <- b6
  Throw %4
)");
}

TEST(UseIndex, ListsInputsAndStatesWithTheBlocksThatNeedThem) {
  TestGraph test;
  ASSERT_EQ(test.read(kDiamond), "");
  const UseIndex uses(test.graph);
  auto describe = [&](const Node* value) {
    std::string text;
    for (const Use& use : uses.of(value))
      text += test.names.blocks[use.block] + (use.kind == Use::Kind::State ? "(state) " : " ");
    return text;
  };
  EXPECT_EQ(describe(test.graph.blocks[0]->nodes[0]), "entry right merge ");
  EXPECT_EQ(describe(test.graph.blocks[3]->nodes[0]), "merge(state) returned ");
}

}  // namespace

}  // namespace ijen::ir
