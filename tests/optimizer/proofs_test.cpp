#include <gmock/gmock.h>

#include "optimizer/graphs.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

using testing::HasSubstr;

class ProofsTest : public GraphTest {
 protected:
  std::string fault_in(const std::string& nodes) {
    const std::string text =
        "b0: 1\n %a:ref = Parameter\n %b:ref = Parameter value=1\n %i:int = Parameter value=2\n" + nodes + "\n Return";
    EXPECT_EQ(read_text(graph, text), "");
    graph.analyze();
    return check(graph);
  }
};

TEST_F(ProofsTest, TheCheckerRefusesALoadFromWhatMayBeNull) {
  EXPECT_THAT(fault_in("%x:int = Load.int.field alias=9 value=8 %a"),
              HasSubstr("no proof that its object is not null"));
}

TEST_F(ProofsTest, TheCheckerRefusesAProofAboutAnotherObject) {
  EXPECT_THAT(fault_in("%p:proof = Guard.ne %b 0:ref [ 0 ]\n %x:int = Load.int.field alias=9 value=8 defined=%p %a"),
              HasSubstr("no proof that its object is not null"));
}

TEST_F(ProofsTest, TheCheckerRefusesALoadAboveItsGuard) {
  EXPECT_THAT(fault_in("%x:int = Load.int.field alias=9 value=8 defined=%p %a\n %p:proof = Guard.ne %a 0:ref [ 0 ]"),
              HasSubstr("comes before its proof"));
}

TEST_F(ProofsTest, TheCheckerRefusesAnUncheckedIndex) {
  EXPECT_THAT(
      fault_in("%p:proof = Guard.ne %a 0:ref [ 0 ]\n %x:int = Load.int.element alias=10 value=12 defined=%p %a %i"),
      HasSubstr("no proof that its index is in bounds"));
}

TEST_F(ProofsTest, TheCheckerRefusesAnUncheckedDivisor) {
  EXPECT_THAT(fault_in("%x:int = Div 1:int %i"), HasSubstr("no proof that its divisor is not zero"));
}

TEST_F(ProofsTest, TheCheckerRefusesAStoreCheckOfWhatMayBeNoArray) {
  EXPECT_THAT(fault_in("%c:int = Load.int.metadata alias=0 value=40 %i\n %p:proof = Guard.subtype %i %c [ 0 ]"),
              HasSubstr("no proof that it stores in an array"));
}

TEST_F(ProofsTest, TheCheckerRefusesTheLengthOfWhatMayBeNoArray) {
  EXPECT_THAT(fault_in("%c:ref = Parameter value=3 non_null opaque\n %x:int = Load.int.field alias=0 value=8 %c"),
              HasSubstr("no proof of its object's type"));
}

// Either of two rare tests may let the loop read a field of %a.
constexpr std::string_view kTwoRareCasts = R"(
b0: 1
  %a:ref = Parameter non_null
  %class:int = Parameter value=1
  Goto [ 0 ] ->b1
b1: 100 b0 b4
  %i:int = Phi 0:int %next
  Branch.eq %i 5:int ->b2 ->b3
b2: 20 b1
  %first:proof = Guard.eq reason=4 %class 7:int [ 1 ]
  Goto ->b4
b3: 20 b1
  %second:proof = Guard.eq reason=4 %class 7:int [ 2 ]
  Goto ->b4
b4: 40 b2 b3
  %either:proof = Phi %first %second
  %box:ref = Cast typed=%either %a
  %content:ref = Load.object.field alias=100 value=8 %box
  KeepAlive %content
  %next:int = Add %i 1:int
  Goto ->b1
)";

TEST_F(ProofsTest, ALoadStaysBehindTheCastsThatItReliesOn) {
  read(kTwoRareCasts);
  run({number_values, remove_dead_code, hoist_invariants});
  EXPECT_EQ(count(Op::Cast), 0);
  EXPECT_EQ(count_in_loops(Op::Load), 1);
}

TEST_F(ProofsTest, ForgettingThemLeavesOnlyWhatMakesCode) {
  read(kTwoRareCasts);
  run({forget_proofs});
  EXPECT_THAT(to_text(graph), testing::Not(testing::AnyOf(HasSubstr("proof"), HasSubstr("Cast"), HasSubstr("typed"))));
  EXPECT_EQ(count(Op::Guard), 2);
}

TEST_F(ProofsTest, ADivisionWhoseGuardIsRemovedStaysBehindTheBranchThatDecidedIt) {
  read(R"(
b0: 1
  %divisor:int = Parameter
  Goto [ 0 ] ->b1
b1: 100 b0 b2
  Branch.ne %divisor 0:int ->b2 ->b3
b2: 99 b1
  %checked:proof = Guard.ne reason=4 %divisor 0:int [ 1 ]
  %quotient:int = Div defined=%checked 100:int %divisor
  Store.int.thread alias=100 %quotient
  Goto ->b1
b3: 1 b1
  Return
)");
  run({number_values, hoist_invariants});
  EXPECT_EQ(count(Op::Guard), 0);
  EXPECT_EQ(count_in_loops(Op::Div), 1);
}

TEST_F(ProofsTest, ALoadThatReliesOnlyOnAnEarlierGuardLeavesTheLoop) {
  read(R"(
b0: 1
  %a:ref = Parameter
  %early:proof = Guard.ne reason=3 %a 0:ref [ 0 ]
  Goto ->b1
b1: 100 b0 b1
  %again:proof = Guard.ne reason=3 %a 0:ref [ 1 ]
  %x:ref = Load.object.field alias=100 value=8 defined=%again %a
  KeepAlive %x
  Goto ->b1
)");
  run({number_values, hoist_invariants});
  EXPECT_EQ(count_in_loops(Op::Load), 0);
}

TEST_F(ProofsTest, NothingIsLeftAfterAGuardThatMustFail) {
  read(R"(
b0: 1
  %checked:proof = Guard.ne reason=3 0:ref 0:ref [ 0 ]
  %x:int = Load.int.field alias=100 value=8 defined=%checked 0:ref
  Return %x
)");
  run({number_values});
  EXPECT_EQ(to_text(graph), "b0: 1\n  Deoptimize reason=3 [ 0 ]\n");
}

}  // namespace
}  // namespace ijen::ir
