#include "classfile/bytecodes.h"

#include <gtest/gtest.h>

#include "support/class_builder.h"

namespace ijen {
namespace {

int length_of(const Code& code, int bci = 0) { return checked_instruction_length(code.bytes(), Bci{bci}); }

TEST(InstructionLength, FixedAndWide) {
  EXPECT_EQ(length_of(Code().op(Op::sipush, 1)), 3);
  EXPECT_EQ(length_of(Code().op(Op::aload, 300)), 4);
  EXPECT_EQ(length_of({0xc4, 0x84, 0, 0, 0, 0}), 6);
  EXPECT_EQ(length_of({0xc4, 0x00, 0, 0}), 0);
  EXPECT_EQ(length_of({0x11, 0}), 0);
  EXPECT_EQ(length_of({0xca}), 0);
  EXPECT_EQ(length_of({0}, 1), 0);
  EXPECT_EQ(length_of({0}, -1), 0);
}

TEST(InstructionLength, Switches) {
  EXPECT_EQ(length_of(Code().op(Op::nop).op(Op::tableswitch).align().u4(0).u4(-1).u4(0).u4(0).u4(0), 1), 23);
  EXPECT_EQ(length_of(Code().op(Op::tableswitch).align().u4(0).u4(1).u4(0)), 0);
  EXPECT_EQ(length_of(Code().op(Op::tableswitch).align().u4(0).u4(INT32_MIN).u4(INT32_MAX)), 0);
  EXPECT_EQ(length_of(Code().op(Op::lookupswitch).align().u4(0).u4(0)), 12);
  EXPECT_EQ(length_of(Code().op(Op::lookupswitch).align().u4(0).u4(-1)), 0);
  EXPECT_EQ(length_of(Code().op(Op::lookupswitch).align().u4(0).u4(1 << 29)), 0);
}

}  // namespace
}  // namespace ijen
