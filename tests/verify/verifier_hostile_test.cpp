// Damaged and oversized methods.
#include <gtest/gtest.h>

#include <random>

#include "classfile/parser.h"
#include "verify/verifier_fixture.h"

namespace ijen {
namespace {

std::string repeat(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

// What the rest of the VM takes on trust from verified code.
void expect_sound_shape(const ClassFile& file) {
  for (const MethodInfo& method : file.methods()) {
    const Bytes code = file.code(method);
    std::vector<bool> is_start(code.size());
    int length = 0;
    for (Bci bci{0}; bci < std::ssize(code); bci += length) {
      length = checked_instruction_length(code, bci);
      ASSERT_NE(length, 0);
      is_start[bci] = true;
    }
    for (Bci bci{0}; bci < std::ssize(code); ++bci) {
      const Instruction instruction(code.data(), bci);
      if (!is_start[bci]) continue;
      if (info(instruction.op()).format == OperandFormat::Local) {
        EXPECT_LT(instruction.local(), method.max_locals);
      }
      if (info(instruction.op()).has(OpInfo::kBranches)) {
        const auto target = static_cast<size_t>(instruction.branch_target());
        EXPECT_TRUE(target < code.size() && is_start[target]);
      }
    }
  }
}

TEST(VerifierHostile, MutantsAreRefusedOrSound) {
  const std::string_view loop =
      "<init>(I[J)V .catch ~Exception a b h aload_0 invokespecial p/Base.<init>()V a: .frame T,I,[J - aload_2 iload_1 "
      "laload lstore 4 n: new T dup iload_1 ifeq c c: .frame T,I,[J new@n,new@n invokespecial T.<init>()V iload_1 "
      "putfield T.own:I iinc 1 1 iload_1 ifne a b: return h: .frame T ~Throwable athrow";
  const std::string_view finally =
      "m(I)I .catch any a b h a: iload_0 ifeq b jsr s b: jsr s iload_0 ireturn h: astore 3 jsr s aload 3 athrow "
      "s: astore 2 jsr t ret 2 t: astore 4 lconst_0 lstore 5 ret 4";
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same mutants in every run.
  for (const auto& original :
       {assemble_method(kChecked, loop), assemble_method(kInferred, loop), assemble_method(kFailover, finally)}) {
    ASSERT_EQ(verdict_of(original), "ok");
    int accepted = 0;
    int refused = 0;
    for (int i = 0; i < 5000; ++i) {
      std::vector<uint8_t> mutant = original;
      // The method is at the end of the file.
      for (int edits = 1 + i % 2; edits > 0; --edits) {
        uint8_t& byte = mutant[mutant.size() - 1 - random() % 100];
        byte = random() % 2 == 0 ? random() : byte + random() % 5 - 2;
      }
      const std::string verdict = verdict_of(mutant);
      ASSERT_NE(verdict, "");
      ASSERT_NE(verdict, "too large");
      if (verdict == "ok") expect_sound_shape(*std::get<OwnedClassFile>(parse_class_file(mutant, {})));
      if (verdict != "unparsed") ++(verdict == "ok" ? accepted : refused);
    }
    EXPECT_GT(accepted, 100);
    EXPECT_GT(refused, 1000);
  }
}

// A branch to the next instruction, which makes that a join.
constexpr std::string_view kJoin = "a70003";

TEST(VerifierHostile, UnusedLocalsCostNothing) {
  EXPECT_EQ(verdict_of(kInferred, "m()V .limits 65535 65535 .bytes " + repeat(kJoin, 21000) + " return"), "ok");
}

TEST(VerifierHostile, StateIsBounded) {
  EXPECT_EQ(
      verdict_of(kInferred, "m()V .limits 1 65535 iconst_0 istore 65534 .bytes " + repeat(kJoin, 21000) + " return"),
      "too large");
}

TEST(VerifierHostile, TimeIsBounded) {
  // Each store changes what each handler sees.
  const std::string method = "m()V " + repeat(".catch any a b b ", 5000) + "a: .bytes " + repeat("033b0b43", 16000) +
                             " return b: .frame - ~Throwable athrow";
  EXPECT_EQ(verdict_of(kChecked, method), "too large");
}

TEST(VerifierHostile, ManyHandlersOverPlainCodeAreCheap) {
  const std::string method = "m()V " + repeat(".catch any a b b ", 5000) + "a: .bytes " + repeat("0357", 32000) +
                             " return b: .frame - ~Throwable athrow";
  expect_verdicts({{method}});
}

}  // namespace
}  // namespace ijen
