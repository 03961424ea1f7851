// Branches, handlers, stack maps and subroutines.
#include <gtest/gtest.h>

#include "classfile/parser.h"
#include "verify/verifier_fixture.h"

namespace ijen {
namespace {

TEST(VerifierFlow, Branches) {
  expect_verdicts({
      {"m(I)V a: .frame I - iinc 0 1 iload_0 ifne a return"},
      {"m(I)LT; n: new T dup iload_0 ifeq a a: .frame I new@n,new@n invokespecial T.<init>()V areturn"},
      {"m()V nop", "Control flow falls through code end", "Falling off the end of the code"},
      {"m(I)V iload_0 ifeq a a: return", "Expecting a stackmap frame at branch target 4", "ok"},
      {"m()V return nop", "Expecting a stack map frame", "ok"},
      {"m()V return .frame - - iadd return", "Operand stack underflow", "ok"},
      {"m(I)V nop .frame F - return", "Instruction type does not match stack map", "ok"},
      {"m(L~Object;)V goto a a: .frame ~String - return", "Inconsistent stackmap frames at branch target 3", "ok"},
      {"m()V .bytes a70001", "Expecting a stackmap frame at branch target 1", "Illegal target of jump or branch"},
      {"m()V .bytes c87fffffff", "Illegal target of jump or branch (bci 0 + offset 2147483647)",
       "Illegal target of jump or branch"},
      {"m()V a: .frame - - iconst_0 goto a", "Inconsistent stackmap frames at branch target 0",
       "Inconsistent stack height 1 != 0"},
      {"m(I)V iconst_0 iload_0 ifeq a i2f a: .frame I I return", "Instruction type does not match stack map",
       "Mismatched stack types"},
      {"<init>(I)V iload_1 ifeq a aload_0 invokespecial p/Base.<init>()V a: .frame top,I - return",
       "Inconsistent stackmap frames at branch target 8", "Constructor must call super() or this()"},
  });
}

TEST(VerifierFlow, Handlers) {
  expect_verdicts({
      {"m(I)I .catch any a b c a: fconst_0 fstore_0 b: iconst_0 ireturn c: .frame I ~Throwable iload_0 ireturn"},
      {"m(I)I .catch any a b c a: fconst_0 fstore_0 nop b: iconst_0 ireturn c: .frame I ~Throwable iload_0 ireturn",
       "Stack map does not match the one at exception handler 5", "Accessing value from uninitialized register 0"},
      {"m()V .catch ~String a b b a: return b: .frame - ~String return",
       "Catch type is not a subclass of Throwable in exception handler 1", "catch_type not a subclass of Throwable"},
      {"m()V .catch Gone a b b a: return b: .frame - Gone return", "missing class", "missing class"},
      {"m()V .catch any a b b .bytes 10 a: .bytes 00 return b: athrow", "format: Illegal exception table start_pc 1",
       "format: Illegal exception table range"},
      {"<init>()V .catch any a b c a: aload_0 invokespecial p/Base.<init>()V b: return c: .frame top ~Throwable return",
       "Stack map does not match the one at exception handler 5", "Constructor must call super() or this()"},
      {"m()V .catch any a b c n: new T astore_0 aload_0 a: invokespecial T.<init>()V b: return c: .frame new@n "
       "~Throwable aload_0 return",
       "Stack map does not match the one at exception handler 9", "Accessing value from uninitialized register 0"},
  });
}

TEST(VerifierFlow, StackMapForms) {
  const auto with_map = [](const std::string& hex, const std::string& last = "return") {
    return verdict_of(kChecked,
                      "m(JI)V .limits 2 4 .attribute StackMapTable " + hex + " fconst_0 fstore_3 nop nop " + last);
  };
  EXPECT_EQ(with_map("0001fc000202", "fload_3 return"), "ok");
  EXPECT_EQ(with_map("0002fc000202f90000", "lload_0 return"), "ok");
  EXPECT_EQ(with_map("0002fc000202f90000", "iload_2 return"), "Bad local variable type");
  EXPECT_EQ(with_map("0003fa0001fc000000fb0000"), "Instruction type does not match stack map");
  EXPECT_EQ(with_map("0003fa0002fc000000fb0000"), "ok");
  EXPECT_EQ(with_map("00014102"), "ok");
  EXPECT_EQ(with_map("0001f7000102"), "ok");

  const std::string format = "format: StackMapTable format error: ";
  EXPECT_EQ(with_map("000109"), "StackMapTable error: bad offset");
  EXPECT_EQ(with_map("0001f80000"), format + "bad type array size");
  EXPECT_EQ(with_map("0001fc000004"), format + "bad type array size");
  EXPECT_EQ(with_map("000140080000"), format + "bad offset for Uninitialized");
  EXPECT_EQ(with_map("000140070001"), format + "bad class index");
  EXPECT_EQ(with_map("00014009"), format + "bad verification type");
  EXPECT_EQ(with_map("0001800000"), format + "reserved frame type");
  EXPECT_EQ(with_map("0001"), format + "access beyond the end of attribute");
  EXPECT_EQ(with_map("000000"), format + "wrong attribute size");
}

TEST(VerifierFlow, OnlyVersion50FailsOver) {
  EXPECT_EQ(verdict_of(kFailover, "m()V goto a a: return"), "ok");
  EXPECT_EQ(verdict_of(kFailover, "m()V jsr s return s: astore_0 ret 0"), "ok");
  EXPECT_EQ(verdict_of(kFailover + 1, "m()V jsr s return s: astore_0 ret 0"), "Bad instruction: a8");
  EXPECT_EQ(verdict_of(kFailover, "m()V goto a a: pop return"), "Expecting a stackmap frame at branch target 3");
  EXPECT_EQ(verdict_of(kFailover, "m()V .attribute StackMapTable 000000 return"),
            "format: StackMapTable format error: wrong attribute size");
}

TEST(VerifierFlow, InferenceMergesReferences) {
  const auto merges_to = [](const std::string& first, const std::string& second, const std::string& result) {
    return verdict_of(kInferred,
                      "m(" + first + second + ")" + result + " aload_0 dup ifnull a pop aload_1 a: areturn") == "ok";
  };
  EXPECT_TRUE(merges_to("L~Integer;", "L~Long;", "L~Number;"));
  EXPECT_FALSE(merges_to("L~Integer;", "L~Long;", "L~Integer;"));
  EXPECT_TRUE(merges_to("[L~Integer;", "[L~Long;", "[L~Number;"));
  EXPECT_TRUE(merges_to("[[I", "[L~String;", "[L~Object;"));
  EXPECT_TRUE(merges_to("[I", "[J", "L~Object;"));
  EXPECT_FALSE(merges_to("[I", "[J", "[I"));
  EXPECT_FALSE(merges_to("L~String;", "L~Runnable;", "L~String;"));
}

TEST(VerifierFlow, Subroutines) {
  const auto verdict = [](const std::string& code) { return verdict_of(kInferred, "m(I)I " + code); };
  EXPECT_EQ(verdict("jsr s jsr s iload_0 ireturn s: astore_2 jsr t ret 2 t: astore_3 iinc 0 1 ret 3"), "ok");
  EXPECT_EQ(verdict("jsr s iload_0 ireturn s: astore_2 jsr t aconst_null athrow t: astore_3 ret 2"), "ok");
  EXPECT_EQ(verdict("iload_0 jsr s iadd ireturn s: astore_2 iconst_4 ret 2"), "ok");
  EXPECT_EQ(verdict("a: jsr s iconst_0 ireturn s: astore_2 iload_0 ifeq a ret 2"), "ok");
  // A local that the subroutine leaves alone keeps each caller's type.
  EXPECT_EQ(verdict("aconst_null astore_1 jsr s aload_1 pop iconst_0 istore_1 jsr s iload_1 ireturn s: astore_2 ret 2"),
            "ok");

  EXPECT_EQ(verdict("jsr s iload_0 ireturn s: astore_2 fconst_0 fstore_0 ret 2"), "Register 0 contains wrong type");
  EXPECT_EQ(verdict("jsr s iload_0 ireturn s: astore_2 jsr t ret 2 t: astore_0 ret 0"),
            "Cannot load return address from register 0");
  EXPECT_EQ(verdict("ret 0"), "Register 0 contains wrong type");
  EXPECT_EQ(verdict("jsr s iconst_0 ireturn s: astore_2 jsr s ret 2"), "Recursive call to jsr entry");
  EXPECT_EQ(verdict("jsr s ret 2 s: astore_2 ret 2"), "Multiple returns to single jsr");
  EXPECT_EQ(verdict("goto a s: astore_2 ret 2 a: jsr s"), "Falling off the end of the code");
  EXPECT_EQ(verdict("new T jsr s invokespecial T.<init>()V iconst_0 ireturn s: astore_2 ret 2"),
            "Expecting to find unitialized object on stack");
}

TEST(VerifierFlow, MessageSaysWhereAndWhy) {
  const auto parsed = parse_class_file(assemble_method(kChecked, "m(F)V fload_0 ineg return"), {});
  FakeClassOracle oracle;
  EXPECT_EQ(verify_class(*std::get<OwnedClassFile>(parsed), oracle).value_or(VerifyFailure{}).message,
            "Bad type on operand stack\nException Details:\n  Location:\n    T.m(F)V @1: ineg\n"
            "  Reason:\n    Expected integer, but found float\n");
}

}  // namespace
}  // namespace ijen
