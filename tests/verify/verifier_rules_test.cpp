// The rules for single instructions, under both verifiers.
#include <gtest/gtest.h>

#include "verify/verifier_fixture.h"

namespace ijen {
namespace {

constexpr std::string_view kBadType = "Bad type on operand stack";
constexpr std::string_view kBadLocal = "Bad local variable type";
constexpr std::string_view kSplit = "Attempt to split long or double on the stack";
constexpr std::string_view kNotObject = "Expecting to find object/array on stack";
constexpr std::string_view kWrongResult = "Wrong return type in function";
constexpr std::string_view kProtected = "Bad access to protected data";
constexpr std::string_view kWrongConstructor = "Call to wrong initialization method";

TEST(VerifierRules, Arithmetic) {
  expect_verdicts({
      {"m(IJ)D iload_0 i2l lload_1 ladd iconst_1 lshl l2d dreturn"},
      {"m()V fconst_0 iconst_0 iadd return", kBadType, "Expecting to find integer on stack"},
      {"m()V dconst_0 lneg return", kBadType, "Expecting to find long on stack"},
      {"m()V ineg return", "Operand stack underflow", "Unable to pop operand off an empty stack"},
      {"m()V .limits 1 0 lconst_0 return", "Operand stack overflow", "Stack size too large"},
  });
}

TEST(VerifierRules, Locals) {
  expect_verdicts({
      {"m()J .limits 2 400 lconst_0 lstore 398 lload 398 lreturn"},
      {"m()V .limits 2 1 lconst_0 lstore_0 return", "Local variable table overflow", "Illegal local variable number"},
      {"m()I iload_0 ireturn", kBadLocal, "Accessing value from uninitialized register 0"},
      {"m(F)V iinc 0 1 return", kBadLocal, "Register 0 contains wrong type"},
      {"m(J)I iload_1 ireturn", kBadLocal, "Register 1 contains wrong type"},
      {"m(J)J iconst_0 istore_1 lload_0 lreturn", kBadLocal, "Register pair 0/1 contains wrong type"},
      {"m(J)J lconst_0 lstore_1 lload_0 lreturn", kBadLocal, "Register pair 0/1 contains wrong type"},
      {"m()V iconst_0 astore_0 return", kBadType, kNotObject},
  });
}

TEST(VerifierRules, StackShuffles) {
  expect_verdicts({
      {"m()V iconst_0 fconst_0 swap istore_0 fstore_0 return"},
      {"m()V iconst_0 fconst_0 dup_x1 fstore_0 istore_0 fstore_0 return"},
      {"m()V lconst_0 fconst_0 dup_x2 fstore_0 lstore_0 fstore_0 return"},
      {"m()V aconst_null iconst_0 fconst_0 dup2_x1 fstore_0 istore_0 astore_0 fstore_0 istore_0 return"},
      {"m()V lconst_0 dconst_0 dup2_x2 dstore_0 lstore_0 dup2 dstore_0 pop2 return"},
      {"m()V lconst_0 pop return", kBadType, kSplit},
      {"m()V lconst_0 iconst_0 swap return", kBadType, kSplit},
      {"m()V dconst_0 iconst_0 dup_x1 return", kBadType, kSplit},
      {"m()V lconst_0 iconst_0 dup2 return", kBadType, kSplit},
      {"m()V .limits 3 0 lconst_0 dup2 return", "Operand stack overflow", "Stack size too large"},
  });
}

TEST(VerifierRules, Arrays) {
  expect_verdicts({
      {"m([Z)I aload_0 iconst_0 baload ireturn"},
      {"m([[J)J aload_0 iconst_0 aaload iconst_0 laload lreturn"},
      {"m()L~String; aconst_null iconst_0 aaload areturn"},
      {"m()[[I iconst_1 anewarray [I dup iconst_0 iconst_1 newarray 10 aastore areturn"},
      {"m()[[I iconst_1 iconst_1 multianewarray [[I 2 areturn"},
      {"m([B)I aload_0 iconst_0 iaload ireturn", "Bad type on operand stack in iaload",
       "Expecting to find array of ints on stack"},
      {"m([I)V aload_0 iconst_0 aconst_null aastore return", "Bad type on operand stack in aastore",
       "Expecting to find array of objects or arrays on stack"},
      {"m(L~Object;)I aload_0 arraylength ireturn", "Bad type on operand stack in arraylength",
       "Expecting to find array on stack"},
      {"m()V iconst_0 newarray 3 return", "Illegal newarray instruction", "Bad type passed to newarray"},
      {"m()V iconst_0 iconst_0 multianewarray [I 2 return", "Illegal dimension in multianewarray instruction: 2",
       "Illegal dimension argument"},
      {"m()V new [I return", "Illegal new instruction", "Illegal creation of multi-dimensional array"},
      {"m()V iconst_0 anewarray " + std::string(254, '[') + "I return"},
      {"m()V iconst_0 anewarray " + std::string(255, '[') + "I return",
       "Illegal anewarray instruction, array has more than 255 dimensions", "Array with too many dimensions"},
  });
}

TEST(VerifierRules, ResultsAndAssignability) {
  expect_verdicts({
      {"m(L~Integer;)L~Number; aload_0 areturn"},
      {"m(L~Object;)L~Runnable; aload_0 areturn"},
      {"m([[L~String;)[L~Object; aload_0 areturn"},
      {"m([[I)[L~Cloneable; aload_0 areturn"},
      {"m([I)L~Runnable; aload_0 areturn", "Bad return type", "ok"},
      {"m([L~String;)L~Runnable; aload_0 areturn", "Bad return type", kWrongResult},
      {"m([I)[L~Object; aload_0 areturn", "Bad return type", kWrongResult},
      {"m([B)[Z aload_0 areturn", "Bad return type", kWrongResult},
      {"m(L~Number;)L~Integer; aload_0 areturn", "Bad return type", kWrongResult},
      {"m()I return", "Method expects a return value", kWrongResult},
      {"m()V iconst_0 ireturn", "Method does not expect a return value", kWrongResult},
      {"m(L~String;)V aload_0 athrow", kBadType, "Can only throw Throwable objects"},
  });
}

TEST(VerifierRules, FieldsAndCalls) {
  expect_verdicts({
      {"m(LT;)V aload_0 dup getfield p/Base.open:J putfield p/Base.open:J return"},
      {"m(L~Object;)I aload_0 iconst_0 invokeinterface ~Runnable.f(I)I ireturn"},
      {"f()I aload_0 invokespecial ~Object.hashCode()I ireturn"},
      {"m(L~String;)V aload_0 getfield p/Base.open:I return", kBadType,
       "Incompatible type for getting or setting field"},
      {"m(L~String;)V aload_0 putstatic T.s:L~Number; return", kBadType, "Bad type in putfield/putstatic"},
      {"m(L~String;)V aload_0 invokestatic T.f(L~Number;)V return", kBadType, "Incompatible argument to function"},
      {"m(L~Object;)V aload_0 invokevirtual ~String.f()V return", kBadType,
       "Incompatible object argument for function call"},
      {"m(Lp/Base;)V aload_0 invokespecial p/Base.f()V return", kBadType,
       "Incompatible object argument for invokespecial"},
      {"m(LT;)V aload_0 invokevirtual T.<init>()V return", "Illegal call to internal method",
       "Must call initializers using invokespecial"},
      {"m()V aconst_null invokespecial ~String.f()V return",
       "Bad invokespecial instruction: current class isn't assignable to reference class.",
       "Illegal use of nonvirtual function call"},
  });
}

TEST(VerifierRules, ProtectedMembers) {
  expect_verdicts({
      {"m(LT;)I aload_0 getfield p/Base.guarded:I ireturn"},
      {"m([I)V aload_0 invokevirtual ~Object.clone()L~Object; return"},
      {"m(Lp/Base;)I aload_0 getfield p/Base.guarded:I ireturn", "Bad access to protected data in getfield",
       kProtected},
      {"m(Lp/Sibling;)V aload_0 invokevirtual p/Base.guarded()V return",
       "Bad access to protected data in invokevirtual", kProtected},
      {"m(L~Object;)V aload_0 invokevirtual ~Object.clone()L~Object; return",
       "Bad access to protected data in invokevirtual", kProtected},
      {"m()V new p/Base iconst_0 invokespecial p/Base.<init>(I)V return", "Bad access to protected <init> method",
       kProtected},
  });
}

TEST(VerifierRules, UninitializedObjects) {
  expect_verdicts({
      {"m()LT; new T astore_0 aload_0 invokespecial T.<init>()V aload_0 areturn"},
      {"<init>()V aload_0 iconst_0 putfield T.own:I aload_0 invokespecial p/Base.<init>()V return"},
      {"<init>()V aconst_null athrow"},
      {"m()V new T checkcast T return", kBadType, kNotObject},
      {"m()V new T monitorenter return", "ok", kNotObject},
      {"m()LT; new T new T invokespecial T.<init>()V areturn", "Bad return type", kNotObject},
      {"m()V new T dup invokespecial T.<init>()V invokespecial T.<init>()V return",
       "Bad operand type when invoking <init>", "Expecting to find unitialized object on stack"},
      {"m()V new T invokespecial p/Base.<init>()V return", "Call to wrong <init> method", kWrongConstructor},
      {"<init>()V aload_0 invokespecial ~Object.<init>()V return", "Bad <init> method call", kWrongConstructor},
      {"<init>()V return", "Constructor must call super() or this() before return",
       "Constructor must call super() or this()"},
      {"<init>()V aload_0 iconst_0 putfield T.inherited:I return", "Bad type on operand stack in putfield", kNotObject},
  });
}

TEST(VerifierRules, MalformedInstructions) {
  expect_verdicts({
      {"m()V .bytes ff return", "Bad instruction", "Illegal instruction found at offset 0"},
      {"m()V return .bytes 1100", "Bad instruction", "Code stops in the middle of instruction  starting at offset 1"},
      {"m()V .bytes 1200 return", "Illegal constant pool index 0 in class T", "Illegal constant pool index"},
      {"m()V .bytes b20002 return", "Illegal type at constant pool entry 2 in class T",
       "Illegal type in constant pool"},
      {"m()V iconst_0 .bytes ab00000000001b00000002000000020000001b000000010000001b .frame - - return",
       "Bad lookupswitch instruction", "Unsorted lookup switch"},
      {"m()V iconst_0 .bytes ab01000000000b00000000 .frame - - return", "ok", "Non zero padding bytes in switch"},
  });
  EXPECT_EQ(verdict_of(49, "m()V ldc T return"), "ok");
  EXPECT_EQ(verdict_of(48, "m()V ldc T return"), "Illegal type in constant pool");
}

TEST(VerifierRules, DynamicConstantsAndCalls) {
  const auto verdict = [](Op load, std::string_view constant_type, int padding) {
    ClassBuilder builder;
    const uint16_t bootstrap =
        builder.add_bootstrap_method(builder.method_handle(RefKind::InvokeStatic, builder.method_ref("T", "f", "()V")));
    const Code code = Code()
                          .op(load, builder.dynamic(bootstrap, "c", constant_type))
                          .op(Op::invokedynamic, builder.invoke_dynamic(bootstrap, "f", "(J)I"))
                          .u2(padding)
                          .op(Op::ireturn);
    return verdict_of(builder.add_method({.descriptor = "()I", .code = code}).build());
  };
  EXPECT_EQ(verdict(Op::ldc2_w, "J", 0), "ok");
  EXPECT_EQ(verdict(Op::ldc2_w, "D", 0), kBadType);
  EXPECT_TRUE(verdict(Op::ldc_w, "J", 0).starts_with("Illegal type at constant pool entry"));
  EXPECT_EQ(verdict(Op::ldc2_w, "J", 1), "Third and fourth operand bytes of invokedynamic must be zero");
}

TEST(VerifierRules, LoadsOnlyWhatItMust) {
  using Names = std::vector<std::string>;
  for (const int version : {kChecked, kInferred}) {
    const auto loads = [&](std::string_view method, std::string_view verdict = "ok") {
      FakeClassOracle oracle;
      EXPECT_EQ(verdict_of(assemble_method(version, method), oracle), verdict) << method;
      return oracle.loaded();
    };
    EXPECT_EQ(loads("m(LGone;)LGone; aload_0 checkcast Gone areturn"), Names());
    EXPECT_EQ(loads("m([LGone;)[L~Object; aload_0 areturn"), Names());
    EXPECT_EQ(loads("m()LGone; aconst_null areturn"), Names());
    EXPECT_EQ(loads("m(LGone;)L~Runnable; aload_0 areturn"), Names{"java/lang/Runnable"});
    EXPECT_EQ(loads("m(LGone;)L~Number; aload_0 areturn", "missing class"), (Names{"java/lang/Number", "Gone"}));
    EXPECT_EQ(loads("m(L~String;)LGone; aload_0 areturn", "missing class"), Names{"Gone"});
  }
}

}  // namespace
}  // namespace ijen
