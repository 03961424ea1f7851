#include <gmock/gmock.h>

#include "optimizer/graphs.h"
#include "x64/backend/allocation_checker.h"

namespace ijen::ir {
namespace {

using IrText = GraphTest;

TEST_F(IrText, ReadsBackWhatItPrints) {
  constexpr std::string_view kText = R"(b0: 1
  %0:int = Parameter
  %1:double = Load.double.field alias=7 value=16 @2 [ 4 %0 _ ]
  Guard.lt.nan reason=2 %1 0:double [ 9 %1 ]
  Switch case=-3>1 %0 ->b1 ->b2
b1: 0.25 b0
  Deoptimize reason=1 [ 12 ]
b2: 0.75 b0
  Return -5:int
)";
  read(kText);
  EXPECT_EQ(to_text(graph), kText);
}

TEST_F(IrText, NamesWhatItCannotRead) {
  EXPECT_EQ(read_text(graph, "b0: 1\n  Leap"), "cannot make sense of 'Leap'");
  EXPECT_EQ(read_text(graph, "b0: 1\n  Return %missing"), "cannot make sense of '%missing'");
  EXPECT_EQ(read_text(graph, "b0: 1\n  Goto ->b9"), "cannot make sense of 'b9'");
}

TEST_F(IrText, TheCheckerFindsAUseThatItsValueDoesNotDominate) {
  ASSERT_EQ(read_text(graph, R"(
b0: 1
  %x:int = Parameter
  Branch.eq %x 0:int ->b1 ->b2
b1: 0.5 b0
  %y:int = Neg %x
  Goto ->b2
b2: 1 b0 b1
  Return %y
)"),
            "");
  graph.analyze();
  EXPECT_THAT(check(graph), testing::HasSubstr("has an input that does not reach it"));
}

TEST_F(IrText, TheCheckerFindsMixedTypes) {
  ASSERT_EQ(read_text(graph, "b0: 1\n  %x:int = Add 1:int 2:long\n  Return %x"), "");
  graph.analyze();
  EXPECT_THAT(check(graph), testing::HasSubstr("mixes types"));
}

class AllocationCheckerTest : public GraphTest {
 protected:
  AllocationCheckerTest() {
    const AllocationChecker::Promise promise{kRegister, value};
    checker.start_block({&promise, 1});
    checker.copy(kSlot, kRegister);
  }

  static constexpr Place kRegister = 3, kSlot = slot_place(1);
  const Node* value = graph.make(Op::Parameter, Type::Ref);
  AllocationChecker checker;
};

TEST_F(AllocationCheckerTest, OnlyASlotOutlastsACall) {
  checker.clobber_registers();
  checker.expect(kSlot, value);
  EXPECT_EQ(checker.fault(), "");
  checker.expect(kRegister, value);
  EXPECT_EQ(checker.fault(), "place 3 does not hold %0");
}

TEST_F(AllocationCheckerTest, ACopyThatTheCollectorIsNotToldOfGoesStale) {
  checker.forget_references_but({&kRegister, 1});
  checker.expect(kRegister, value);
  EXPECT_EQ(checker.fault(), "");
  checker.expect(kSlot, value);
  EXPECT_NE(checker.fault(), "");
}

}  // namespace
}  // namespace ijen::ir
