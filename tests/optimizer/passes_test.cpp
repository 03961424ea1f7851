#include "optimizer/passes/passes.h"

#include "machine/cpu.h"
#include "optimizer/graphs.h"

namespace ijen::ir {
namespace {

using Passes = GraphTest;

TEST_F(Passes, ValueNumberingReusesALoadUntilItsAliasIsWritten) {
  read(R"(
b0: 1
  %a:ref = Parameter non_null
  %b:ref = Parameter value=1
  %first:int = Load.int.field alias=100 value=12 %a
  Store.int.field alias=200 value=16 %b %first
  %second:int = Load.int.field alias=100 value=12 %a
  Store.int.field alias=100 value=12 %b %second
  %third:int = Load.int.field alias=100 value=12 %a
  Return %third
)");
  run({number_values});
  EXPECT_EQ(count(Op::Load), 2);
}

TEST_F(Passes, ValueNumberingDropsACheckThatABranchHasMade) {
  read(R"(
b0: 1
  %a:ref = Parameter
  Branch.eq %a 0:ref ->b1 ->b2
b1: 0.5 b0
  Return
b2: 0.5 b0
  Guard.ne reason=3 %a 0:ref [ 0 ]
  Return
)");
  run({number_values});
  EXPECT_EQ(count(Op::Guard), 0);
}

TEST_F(Passes, DivisionByAConstantNeedsNoDivider) {
  read("b0: 1\n  %x:long = Parameter\n  %y:long = Div %x 10:long\n  Return %y");
  run({number_values});
  EXPECT_EQ(count(Op::Div), 0);
  EXPECT_EQ(count(Op::MulHigh), 1);
}

std::string choice(const std::string& first_frequency) {
  return R"(
b0: 1
  %x:int = Parameter
  Branch.lt %x 7:int ->b1 ->b2
b1: )" + first_frequency +
         R"( b0
  Goto ->b3
b2: 0.5 b0
  Goto ->b3
b3: 1 b1 b2
  %y:int = Phi %x 0:int
  Return %y
)";
}

TEST_F(Passes, AnEvenChoiceBecomesAMove) {
  read(choice("0.5"));
  run({make_selects});
  EXPECT_EQ(count(Op::Select), 1);
}

TEST_F(Passes, APredictableChoiceStaysABranch) {
  read(choice("0.001"));
  run({make_selects});
  EXPECT_EQ(count(Op::Branch), 1);
}

TEST_F(Passes, HoistingTakesAGuardWithItsLoadButLeavesWhatTheLoopWrites) {
  read(counted_loop(R"(
  %checked:proof = Guard.ne reason=3 %b 0:ref [ 5 ]
  %steady:int = Load.int.field alias=100 value=12 defined=%checked %b
  %written:int = Load.int.field alias=200 value=16 defined=%checked %b
  %sum:int = Add %steady %written
  Store.int.field alias=200 value=16 %a %sum)"));
  run({hoist_invariants});
  EXPECT_EQ(count_in_loops(Op::Guard), 0);
  EXPECT_EQ(count_in_loops(Op::Load), 1);
}

TEST_F(Passes, ARangeCheckOfTheCounterLeavesTheLoop) {
  read_without_proofs(counted_loop("  Guard.below reason=4 %i %length [ 5 ]"));
  run({remove_range_checks});
  EXPECT_EQ(count_in_loops(Op::Guard), 0);
  EXPECT_GT(count(Op::Guard), 0);
}

TEST_F(Passes, ARisingCounterIsNeverNegative) {
  read(counted_loop("  Guard.ge reason=2 %i 0:int [ 5 ]"));
  run({find_rising_counters, number_values});
  EXPECT_EQ(count(Op::Guard), 0);
}

TEST_F(Passes, UnswitchingLeavesEachLoopOneSideAndMergesTheirResults) {
  read(R"(
b0: 1
  %limit:int = Parameter
  %flag:int = Parameter value=1
  Goto ->b1
b1: 100 b0 b5
  %i:int = Phi 0:int %next
  Branch.lt %i %limit ->b2 ->b6
b2: 99 b1
  Branch.eq %flag 0:int ->b3 ->b4
b3: 50 b2
  Goto ->b5
b4: 49 b2
  Goto ->b5
b5: 99 b3 b4
  %step:int = Phi 2:int 3:int
  %next:int = Add %i %step
  Goto ->b1
b6: 1 b1
  Return %i
)");
  run({unswitch_loops});
  EXPECT_EQ(graph.loops.size(), 2U);
  EXPECT_EQ(count_in_loops(Op::Branch), 2);
  EXPECT_EQ(graph.blocks.back()->last()[0]->block, graph.blocks.back());
}

TEST_F(Passes, UnrollingAddsStripsOfFourRoundsThatDoNotPoll) {
  read_without_proofs(counted_loop("  Store.int.element alias=10 value=12 %a %i %limit"));
  run({unroll_loops});
  EXPECT_EQ(count(Op::Store), 4 + 1);
  EXPECT_EQ(graph.loops.size(), 3U);
  EXPECT_EQ(count_if([](const Node* node) { return node->is(Op::Poll) && node->block->loop->depth == 2; }), 0);
}

TEST_F(Passes, ALoopThatCopiesKeepsItsPoll) {
  read_without_proofs(counted_loop(R"(
  Copy.int alias=10 %a 0:int %b 0:int %length
  Store.int.element alias=10 value=12 %a %i %limit)"));
  run({unroll_loops, remove_polls});
  EXPECT_EQ(graph.loops.size(), 1U);
  EXPECT_EQ(count_in_loops(Op::Poll), 1);
}

TEST_F(Passes, ALoopLosesItsPollOnlyBehindAGuardOfItsCount) {
  read_without_proofs(counted_loop("  Store.int.element alias=10 value=12 %a %i %limit"));
  run({remove_polls});
  EXPECT_EQ(count(Op::Poll), 0);
  EXPECT_EQ(count_if([](const Node* node) { return node->reason == DeoptReason::LongLoop; }), 1);
}

class Vectorizing : public GraphTest {
 protected:
  void SetUp() override {
    if (!cpu().has_vectors) GTEST_SKIP() << "The processor lacks AVX2.";
  }

  // Of %a[i] = `from`[i + offset].
  int vector_stores_for(const std::string& from, int offset) {
    read_without_proofs(counted_loop("  %j:int = Add %i " + std::to_string(offset) +
                                     ":int\n  %x:int = Load.int.element alias=10 value=12 " + from +
                                     " %j\n  Store.int.element alias=10 value=12 %a %i %x"));
    run({vectorize_loops});
    return count_if([](const Node* node) { return node->is(Op::Store) && node->lanes == 8; });
  }
};

TEST_F(Vectorizing, ReadingAheadIsSafe) { EXPECT_EQ(vector_stores_for("%a", 1), 1); }
TEST_F(Vectorizing, ReadingWhatTheLastRoundWroteIsNot) { EXPECT_EQ(vector_stores_for("%a", -1), 0); }

TEST_F(Vectorizing, ArraysThatMayBeOneAreCompared) {
  EXPECT_EQ(vector_stores_for("%b", -1), 1);
  EXPECT_EQ(count_if([](const Node* node) { return node->is(Op::Select) && (*node)[0]->type == Type::Ref; }), 1);
}

}  // namespace
}  // namespace ijen::ir
