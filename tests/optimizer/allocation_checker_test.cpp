#include <gtest/gtest.h>

#include "optimizer/ir/graph.h"
#include "x64/backend/allocation_checker.h"

namespace ijen::ir {
namespace {

class AllocationCheckerTest : public testing::Test {
 protected:
  AllocationCheckerTest() {
    const AllocationChecker::Promise promise{kRegister, value};
    checker.start_block({&promise, 1});
    checker.copy(kSlot, kRegister);
  }

  static constexpr Place kRegister = 3, kSlot = slot_place(1);
  Graph graph;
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
