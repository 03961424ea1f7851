#include "vm/escape_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "base/text.h"

namespace ijen {
namespace {

// What goes off with a flag.
struct EscapeSwitch {
  bool Flags::*is_on;
  const char* names;
};

constexpr EscapeSwitch kIntrinsicSwitches[] = {
    {&Flags::UseAES, "_aescrypt_encryptBlock,_aescrypt_decryptBlock"},
    {&Flags::UseAESIntrinsics, "_aescrypt_encryptBlock,_aescrypt_decryptBlock"},
    {&Flags::UseAESCTRIntrinsics, "_counterMode_AESCrypt"},
    {&Flags::UseGHASHIntrinsics, "_ghash_processBlocks"},
    {&Flags::UseCLMUL,
     "_ghash_processBlocks,_updateCRC32,_updateBytesCRC32,_updateByteBufferCRC32,_updateBytesCRC32C,"
     "_updateDirectByteBufferCRC32C"},
    {&Flags::UseSHA, "_sha_implCompress,_sha2_implCompress,_sha5_implCompress,_sha3_implCompress"},
    {&Flags::UseSHA1Intrinsics, "_sha_implCompress"},
    {&Flags::UseSHA256Intrinsics, "_sha2_implCompress"},
    {&Flags::UseSHA512Intrinsics, "_sha5_implCompress"},
    {&Flags::UseMD5Intrinsics, "_md5_implCompress"},
    {&Flags::UseCRC32Intrinsics, "_updateCRC32,_updateBytesCRC32,_updateByteBufferCRC32"},
    {&Flags::UseCRC32CIntrinsics, "_updateBytesCRC32C,_updateDirectByteBufferCRC32C"},
    {&Flags::UseAdler32Intrinsics, "_updateBytesAdler32,_updateByteBufferAdler32"},
    {&Flags::UseBASE64Intrinsics, "_base64_encodeBlock,_base64_decodeBlock"},
    {&Flags::UseMultiplyToLenIntrinsic, "_multiplyToLen"},
    {&Flags::UseSquareToLenIntrinsic, "_squareToLen"},
    {&Flags::UseMulAddIntrinsic, "_mulAdd"},
    {&Flags::UseMontgomeryMultiplyIntrinsic, "_montgomeryMultiply"},
    {&Flags::UseMontgomerySquareIntrinsic, "_montgomerySquare"},
    {&Flags::UseVectorizedMismatchIntrinsic, "_vectorizedMismatch"},
    {&Flags::UseSSE42Intrinsics, "_indexOfL,_indexOfU,_indexOfUL,_indexOfL_char,_indexOfU_char"},
    {&Flags::SpecialStringIndexOf, "_indexOfL,_indexOfU,_indexOfUL,_indexOfL_char,_indexOfU_char"},
    {&Flags::SpecialStringCompareTo, "_compareToL,_compareToU,_compareToLU,_compareToUL"},
    {&Flags::SpecialStringEquals, "_equalsL,_equalsU"},
    {&Flags::SpecialArraysEquals, "_equalsB,_equalsC"},
    {&Flags::SpecialEncodeISOArray, "_encodeISOArray,_encodeByteISOArray,_encodeAsciiArray"},
    {&Flags::OptimizeFill, "_fill"},
    {&Flags::UseLibmIntrinsic, "_dsin,_dcos,_dtan,_dlog,_dlog10,_dcbrt,_dexp,_dpow"},
    {&Flags::UseFMA, "_fma"},
    {&Flags::UsePopCountInstruction, "_bitCount"},
    {&Flags::UseCountLeadingZerosInstruction, "_numberOfLeadingZeros"},
    {&Flags::UseCountTrailingZerosInstruction, "_numberOfTrailingZeros"},
    {&Flags::InlineNatives, "all"},
    {&Flags::InlineMathNatives,
     "_dsin,_dcos,_dtan,_dlog,_dlog10,_dcbrt,_dexp,_dpow,_min,_max,_abs,_sqrt,_floor,_ceil,_rint,_fma,_multiplyHigh,"
     "_floatToRawIntBits,_intBitsToFloat,_doubleToRawLongBits,_longBitsToDouble"},
    {&Flags::InlineArrayCopy, "_arraycopy,_copyOf,_copyOfRange"},
    {&Flags::InlineObjectCopy, "_clone,_copyOf,_copyOfRange"},
    {&Flags::InlineObjectHash, "_hashCode,_identityHashCode"},
    {&Flags::InlineClassNatives,
     "_getClass,_isInstance,_isAssignableFrom,_isArray,_isPrimitive,_isInterface,_getSuperclass,"
     "_getModifiers,_cast,_getLength,_newArray,_getClassAccessFlags"},
    {&Flags::InlineThreadNatives, "_currentThread,_holdsLock"},
    {&Flags::InlineReflectionGetCallerClass, "_getCallerClass"},
    {&Flags::InlineUnsafeOps, "_unsafe"},
    {&Flags::EliminateAutoBox, "_valueOf"},
};

constexpr EscapeSwitch kPassSwitches[] = {
    {&Flags::DoEscapeAnalysis, "scalar-replacement"},
    {&Flags::EliminateAllocations, "scalar-replacement"},
    {&Flags::EliminateLocks, "scalar-replacement"},
    {&Flags::RangeCheckElimination, "counters,range-checks"},
    {&Flags::UseLoopPredicate, "hoisting,range-checks"},
    {&Flags::UseLoopInvariantCodeMotion, "hoisting"},
    {&Flags::LoopUnswitching, "unswitching"},
    {&Flags::SplitIfBlocks, "jump-threading"},
    {&Flags::UseSuperWord, "vectorizing"},
    {&Flags::ImplicitNullChecks, "implicit-null-checks"},
};

void disable_intrinsics(std::string_view names) { set_flag(fmt::format("DisableIntrinsic={}", names)); }

void disable_passes(std::string_view names) {
  const std::string earlier = flags.DisablePasses != nullptr ? std::string(flags.DisablePasses) + "," : "";
  set_flag(fmt::format("DisablePasses={}{}", earlier, names));
}

void add_compile_command(std::string_view command) { set_flag(fmt::format("CompileCommand={}", command)); }

std::vector<std::string_view> items_of(const char* list) { return split(list != nullptr ? list : "", ", \n"); }

void translate_pass_flags() {
  for (const auto [is_on, names] : kPassSwitches) {
    if (!(flags.*is_on)) disable_passes(names);
  }
  if (flags.UseCountedLoopSafepoints) disable_passes("polls");
  if (flags.LoopUnrollLimit == 0 || flags.LoopMaxUnroll < 2) disable_passes("unrolling,vectorizing");
  if (flags.ConditionalMoveLimit == 0) disable_passes("selects");
}

// The last sign before a name counts.
void apply_intrinsic_controls(const std::vector<std::string_view>& controls) {
  for (auto control = controls.begin(); control != controls.end(); ++control) {
    const std::string_view name = control->substr(1);
    const bool is_last = std::none_of(control + 1, controls.end(), [&](auto later) { return later.substr(1) == name; });
    if (is_last && control->starts_with('-')) disable_intrinsics(name);
  }
}

void read_compile_command_file() {
  const std::optional<std::string> text = read_file(flags.CompileCommandFile);
  if (!text) return warn("Cannot read the CompileCommandFile {}", flags.CompileCommandFile);
  for (const std::string_view line : split(*text, "\r\n")) {
    const std::string_view command = line.substr(0, line.find('#'));
    if (!split(command, " \t").empty()) add_compile_command(command);
  }
}

// "p/Class.name" may lack either part.
void translate_compile_only(std::string_view item) {
  if (item.find("::") != std::string_view::npos) return add_compile_command(fmt::format("compileonly,{}", item));
  const size_t dot = item.rfind('.');
  const std::string_view holder = item.substr(0, dot);
  const std::string_view name = dot != std::string_view::npos ? item.substr(dot + 1) : "";
  add_compile_command(fmt::format("compileonly,{}::{}", holder.empty() ? "*" : holder, name.empty() ? "*" : name));
}

// HotSpot keeps an intrinsic out of the methods that match. Here all callers share it, so it goes off for all.
void translate_intrinsic_command(std::string_view command) {
  const std::vector<std::string_view> words = split(command, ", \t");
  const auto option = std::ranges::find_if(words, [](std::string_view word) {
    return lower_case(word) == "disableintrinsic" || lower_case(word) == "controlintrinsic";
  });
  for (std::string_view word : std::span(option, words.end())) {
    if (word.starts_with('-')) word.remove_prefix(1);
    if (word.starts_with('_')) disable_intrinsics(word);
  }
}

}  // namespace

void translate_escape_flags() {
  for (const auto [is_on, names] : kIntrinsicSwitches) {
    if (!(flags.*is_on)) disable_intrinsics(names);
  }
  apply_intrinsic_controls(items_of(flags.ControlIntrinsic));
  translate_pass_flags();
  if (flags.UseSSE < Flags().UseSSE || !flags.UseBMI1Instructions || !flags.UseBMI2Instructions) flags.UseAVX = 0;
  if (flags.CompilationMode != nullptr && std::string_view(flags.CompilationMode) == "quick-only")
    flags.TieredStopAtLevel = std::min<int64_t>(flags.TieredStopAtLevel, 1);

  if (flags.CompileCommandFile != nullptr) read_compile_command_file();
  for (const std::string_view item : items_of(flags.CompileOnly)) translate_compile_only(item);
  if (flags.CompileCommand == nullptr) return;
  for (const std::string_view command : split(flags.CompileCommand, '\n')) translate_intrinsic_command(command);
}

}  // namespace ijen
