#include <gtest/gtest.h>

#include "optimizer/graphs.h"

namespace ijen::ir {
namespace {

TEST(IrText, ReadsBackWhatItPrints) {
  constexpr std::string_view kText = R"(entry: 1
  %key:int = Parameter
  %p:ref = Parameter slot=1 class=Point non_null
  %raw:double = Load.acquire.double.raw alias=unstable @2 16L [ 4: %key _ ]
  Guard.lt.nan %raw 0.5D reason=unreached [ 9: %raw -1.5F null ]
  Store.seq_cst Point.stamp %p %key
  %class:int = Load class %p
  Guard.eq %class Pixel.class reason=type [ 10: ]
  %array:ref = NewArray [I %key [ 11: ]
  Store int[] %array 0 %key offset=16
  Call Sink.take %array [ 11: ]
  Switch %key case=-3>1 -> other match
other: 0.25 <- entry
  Deoptimize reason=unlinked [ 12: failed=hoisted ]
match: 0.75 <- entry
  Return -5
)";
  TestGraph test;
  ASSERT_EQ(test.read(kText), "");
  EXPECT_EQ(test.text(), kText);
}

TEST(IrText, UsesIdsIfItHasNoNames) {
  TestGraph test;
  ASSERT_EQ(test.read("entry: 1\n  %x:int = Parameter\n  Return %x"), "");
  EXPECT_EQ(to_text(test.graph), "b0: 1\n  %0:int = Parameter\n  Return %0\n");
}

TEST(IrText, NamesWhatItCannotRead) {
  EXPECT_EQ(TestGraph().read("entry: 1\n  Leap"), "cannot make sense of 'Leap'");
  EXPECT_EQ(TestGraph().read("entry: 1\n  Return %missing"), "cannot make sense of '%missing'");
  EXPECT_EQ(TestGraph().read("entry: 1\n  Goto -> nowhere"), "cannot make sense of 'nowhere'");
  EXPECT_EQ(TestGraph().read("entry: 1\n  Store Point.z @0 1"), "cannot make sense of 'Point.z'");
  EXPECT_EQ(TestGraph().read("entry: 1\n  %x:ref = New Circle"), "cannot make sense of 'Circle'");
}

}  // namespace

}  // namespace ijen::ir
