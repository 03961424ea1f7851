#include "verify/null_message.h"

#include <gtest/gtest.h>

#include "support/parsed_class.h"

namespace ijen {
namespace {

class NullMessage : public testing::Test {
 protected:
  // The message for `failing`, after `before`, in the instance method m(long, T, int).
  std::string message(const Code& before, const Code& failing, const std::vector<AttributeSpec>& attributes = {}) {
    ClassBuilder copy = builder_;
    const Code code = Code(before).append(failing).op(Op::return_);
    copy.add_method({.flags = 0, .descriptor = "(JLT;I)V", .code = code, .code_attributes = attributes});
    const OwnedClassFile file = parsed_class(copy);
    return describe_null_pointer(*file, file->methods()[0], Bci{before.size()}).value_or("none");
  }

  std::string cause(const Code& before, const std::vector<AttributeSpec>& attributes = {}) {
    return message(before, Code().op(Op::athrow), attributes).substr(std::string_view("Cannot throw exception").size());
  }

  ClassBuilder builder_;
  const PoolIndex next_ = builder_.field_ref("p/T", "next", "LT;");
};

TEST_F(NullMessage, NamesTheAction) {
  const Code null = Code().op(Op::aconst_null);
  EXPECT_EQ(message(null, Code().op(Op::getfield, next_)), "Cannot read field \"next\" because \"null\" is null");
  EXPECT_EQ(message(Code(null).op(Op::iconst_0).op(Op::lconst_0), Code().op(Op::lastore)),
            "Cannot store to long array because \"null\" is null");
  const PoolIndex method = builder_.method_ref("java/lang/StringBuilder", "f", "(Ljava/lang/StringBuilder;[Lp/T;)V");
  EXPECT_EQ(message(Code(null).op(Op::aload_0).op(Op::dup), Code().op(Op::invokevirtual, method)),
            "Cannot invoke \"java.lang.StringBuilder.f(StringBuilder, p.T[])\" because \"null\" is null");
}

TEST_F(NullMessage, ExplicitExceptionsHaveNone) {
  const PoolIndex constructor = builder_.method_ref("java/lang/NullPointerException", "<init>", "()V");
  EXPECT_EQ(message(Code().op(Op::aload_0), Code().op(Op::invokespecial, constructor)), "none");
  EXPECT_EQ(message(Code(), Code().op(Op::invokestatic, builder_.method_ref("T", "f", "()V"))), "none");
}

TEST_F(NullMessage, LocalsWithoutNames) {
  EXPECT_EQ(cause(Code().op(Op::aload_0).op(Op::getfield, next_)), " because \"this.next\" is null");
  EXPECT_EQ(cause(Code().op(Op::aload_3).op(Op::iload, 4).op(Op::aaload)),
            " because \"<parameter2>[<parameter3>]\" is null");
  EXPECT_EQ(cause(Code().op(Op::aconst_null).op(Op::astore_3).op(Op::aload_3)), " because \"<local3>\" is null");
}

TEST_F(NullMessage, ALaterStoreInALoopDoesNotCount) {
  const Code rest = Code().op(Op::getfield, next_).op(Op::astore_3).op(Op::goto_, -5);
  EXPECT_EQ(message(Code().op(Op::aload_3), rest), "Cannot read field \"next\" because \"<parameter2>\" is null");
}

TEST_F(NullMessage, LocalsWithNames) {
  const ByteWriter table =
      ByteWriter().u2(1).u2(0).u2(2).index(builder_.utf8("node")).index(builder_.utf8("LT;")).u2(3);
  EXPECT_EQ(cause(Code().op(Op::aload_3), {{"LocalVariableTable", table}}), " because \"node\" is null");
}

TEST_F(NullMessage, ResultsOfCalls) {
  const Code call = Code().op(Op::invokestatic, builder_.method_ref("java/lang/String", "f", "()LT;"));
  EXPECT_EQ(cause(Code(call).op(Op::checkcast, builder_.class_ref("T"))),
            " because the return value of \"String.f()\" is null");
  EXPECT_EQ(cause(Code(call).op(Op::getfield, next_)), " because \"String.f().next\" is null");
}

TEST_F(NullMessage, LongChainsAndUnknownPartsAreCutShort) {
  Code chain = Code().op(Op::getstatic, next_);
  EXPECT_EQ(cause(chain), " because \"p.T.next\" is null");
  for (int i = 0; i < 9; ++i) chain.op(Op::getfield, next_);
  EXPECT_EQ(cause(chain), " because \"next.next.next.next.next\" is null");
  const Code array = Code().op(Op::iconst_1).op(Op::anewarray, builder_.class_ref("T"));
  EXPECT_EQ(cause(Code(array).op(Op::iconst_0).op(Op::ineg).op(Op::aaload)), " because \"<array>[...]\" is null");
}

TEST_F(NullMessage, TwoSourcesGiveNoCause) {
  EXPECT_EQ(cause(Code().op(Op::iconst_0).op(Op::ifeq, 7).op(Op::aload_0).op(Op::goto_, 4).op(Op::aload_3)), "");
}

TEST_F(NullMessage, AnExpressionThatDoublesAtEachStepStaysShort) {
  Code code = Code().op(Op::aload_0);
  for (int i = 0; i < 30000; ++i) code.op(Op::dup).op(Op::aaload);
  EXPECT_LT(cause(code).size(), 4000U);
}

}  // namespace
}  // namespace ijen
