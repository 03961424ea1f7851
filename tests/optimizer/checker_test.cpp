#include <gmock/gmock.h>

#include "optimizer/graphs.h"

namespace ijen::ir {
namespace {

// The nodes may use the references %a and %b, and the int %i.
void expect_fault(const std::string& nodes, const std::string& fault) {
  TestGraph test;
  const std::string start = "entry: 1\n %a:ref = Parameter\n %b:ref = Parameter slot=1\n %i:int = Parameter slot=2\n";
  ASSERT_EQ(test.read(start + nodes + "\n Return"), "");
  EXPECT_THAT(check(test.graph), testing::HasSubstr(fault));
}

TEST(TheChecker, RefusesAUseThatItsValueDoesNotDominate) {
  expect_fault(R"(
  Branch.eq %i 0 -> side join
side: 0.5 <- entry
  %negated:int = Neg %i
  Goto -> join
join: 1 <- entry side
  %sum:int = Add %negated 1)",
               "has an input that does not reach it");
}

TEST(TheChecker, RefusesMixedTypes) { expect_fault("%x:int = Add 1 2L", "mixes types"); }

TEST(TheChecker, RefusesAFenceWithoutAnOrder) { expect_fault("Fence", "has no memory order"); }

TEST(TheChecker, RefusesAStoreThatAcquires) {
  expect_fault("Store.acquire Point.x %a 1", "has a memory order that makes no sense");
}

TEST(TheChecker, RefusesALoadFromWhatMayBeNull) {
  expect_fault("%x:int = Load Point.x %a", "no proof that its object is not null");
}

TEST(TheChecker, RefusesAProofAboutAnotherObject) {
  expect_fault("%p:proof = Guard.ne %b null [ 0: ]\n %x:int = Load Point.x %a defined=%p",
               "no proof that its object is not null");
}

TEST(TheChecker, RefusesAProofAboutOnlyOneInputOfAPhi) {
  expect_fault(R"(
  %p:proof = Guard.ne %a null [ 0: ]
  Branch.eq %i 0 -> side join
side: 0.5 <- entry
  Goto -> join
join: 1 <- entry side
  %either:ref = Phi %a %b
  %x:int = Load Point.x %either defined=%p)",
               "no proof that its object is not null");
}

TEST(TheChecker, RefusesALoadAboveItsGuard) {
  expect_fault("%x:int = Load Point.x %a defined=%p\n %p:proof = Guard.ne %a null [ 0: ]", "comes before its proof");
}

TEST(TheChecker, RefusesAnUncheckedIndex) {
  expect_fault("%p:proof = Guard.ne %a null [ 0: ]\n %x:int = Load int[] %a %i defined=%p",
               "no proof that its index is in bounds");
}

TEST(TheChecker, RefusesAnUncheckedDivisor) {
  expect_fault("%x:int = Div 1 %i", "no proof that its divisor is not zero");
}

TEST(TheChecker, RefusesAStoreCheckOfWhatMayBeNoArray) {
  expect_fault("%c:int = Load.int.metadata %i offset=40\n %p:proof = Guard.subtype %i %c [ 0: ]",
               "no proof that it stores in an array");
}

TEST(TheChecker, RefusesTheLengthOfWhatMayBeNoArray) {
  expect_fault("%c:ref = Parameter slot=3 non_null opaque\n %x:int = Load length %c", "no proof of its object's type");
}

TEST(TheChecker, RefusesAFieldOfAnotherClass) {
  expect_fault("%c:ref = Parameter slot=3 class=Holder non_null\n %x:int = Load Point.x %c",
               "no proof of its object's type");
}

}  // namespace

}  // namespace ijen::ir
