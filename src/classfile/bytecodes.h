// The table of bytecodes, and a view of one instruction.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/bits.h"
#include "classfile/class_file.h"

namespace ijen {

enum class Op : uint8_t {
#define BYTECODE(name, code, ...) name = (code),
#include "classfile/bytecodes.def"
#undef BYTECODE
};

enum class OperandFormat : uint8_t {
  None,
  Byte,
  Short,
  Local,
  Increment,
  Pool8,
  Pool16,
  Pool16Byte,
  Pool16Padded,
  Branch16,
  Branch32,
  Switch,
  Wide,
};

constexpr bool names_pool_entry(OperandFormat format) {
  return format == OperandFormat::Pool8 || format == OperandFormat::Pool16 || format == OperandFormat::Pool16Byte ||
         format == OperandFormat::Pool16Padded;
}

struct OpInfo {
  // kBranches: it has a branch_target(). kEnds: control never falls through to the next instruction.
  static constexpr uint8_t kPlain = 0, kMayThrow = 1, kBranches = 2, kEnds = 4;

  std::string_view name;
  std::string_view effect;
  OperandFormat format;
  uint8_t traits;
  uint8_t length;  // 0 if it varies.

  constexpr bool has(uint8_t trait) const { return (traits & trait) != 0; }

  static constexpr OpInfo row(std::string_view name, OperandFormat format, std::string_view effect, uint8_t traits) {
    constexpr uint8_t kLengths[] = {1, 2, 3, 2, 3, 2, 3, 4, 5, 3, 5, 0, 0};
    if (name.ends_with('_')) name.remove_suffix(1);
    return {name, effect, format, traits, kLengths[static_cast<int>(format)]};
  }
  static const OpInfo kTable[];
};

inline constexpr OpInfo OpInfo::kTable[] = {
#define BYTECODE(name, code, format, effect, traits) row(#name, OperandFormat::format, effect, traits),
#include "classfile/bytecodes.def"
#undef BYTECODE
};
inline constexpr int kOpCount = std::size(OpInfo::kTable);

// The families of instructions. JVMS 7 gives each a run of opcodes.
constexpr bool is_between(Op op, Op first, Op last) { return first <= op && op <= last; }
constexpr bool is_int_constant(Op op) { return is_between(op, Op::iconst_m1, Op::iconst_5); }
constexpr bool is_ldc(Op op) { return is_between(op, Op::ldc, Op::ldc2_w); }
constexpr bool is_local_load(Op op) { return is_between(op, Op::iload, Op::aload_3); }
constexpr bool is_local_store(Op op) { return is_between(op, Op::istore, Op::astore_3); }
constexpr bool is_array_load(Op op) { return is_between(op, Op::iaload, Op::saload); }
constexpr bool is_array_store(Op op) { return is_between(op, Op::iastore, Op::sastore); }
constexpr bool is_shuffle(Op op) { return is_between(op, Op::pop, Op::swap); }
constexpr bool is_return(Op op) { return is_between(op, Op::ireturn, Op::return_); }
constexpr bool is_field_instruction(Op op) { return is_between(op, Op::getstatic, Op::putfield); }
constexpr bool is_invocation(Op op) { return is_between(op, Op::invokevirtual, Op::invokedynamic); }
constexpr bool is_jsr(Op op) { return op == Op::jsr || op == Op::jsr_w; }

constexpr const OpInfo& info(Op op) { return OpInfo::kTable[static_cast<int>(op)]; }
// How far `op` comes after `first`, within a family such as iload_0 to aload_3.
constexpr int operator-(Op op, Op first) { return static_cast<int>(op) - static_cast<int>(first); }

// The length of the instruction at `bci` in unchecked code, or 0 if it is unknown, malformed or cut short.
int checked_instruction_length(Bytes code, Bci bci);

// An instruction whose length has been checked. A wide prefix is looked through.
class Instruction {
 public:
  Instruction(const uint8_t* code, Bci bci) : at_(code + bci), bci_(bci) {}

  Bci bci() const { return bci_; }
  bool is_wide() const { return Op{at_[0]} == Op::wide; }
  Op op() const { return Op{at_[is_wide() ? 1 : 0]}; }
  uint8_t byte(int offset) const { return at_[offset]; }

  int length() const {
    if (const int fixed = info(Op{at_[0]}).length) return fixed;
    if (is_wide()) return op() == Op::iinc ? 6 : 4;
    const int words = op() == Op::tableswitch ? 3 + case_count() : 2 + 2 * case_count();
    return switch_padding() + 4 * words;
  }
  Bci next() const { return bci_ + length(); }

  // The local variable of a load, a store, iinc or ret, in any of its forms.
  FrameSlot local() const {
    const Op code = op();
    // Each type has four short forms, for the locals 0 to 3.
    if (code >= Op::iload_0 && code <= Op::aload_3) return FrameSlot((code - Op::iload_0) % 4);
    if (code >= Op::istore_0 && code <= Op::astore_3) return FrameSlot((code - Op::istore_0) % 4);
    return FrameSlot(is_wide() ? load_big16(at_ + 2) : at_[1]);
  }
  int increment() const { return is_wide() ? static_cast<int16_t>(load_big16(at_ + 4)) : static_cast<int8_t>(at_[2]); }
  int immediate() const {
    return op() == Op::sipush ? static_cast<int16_t>(load_big16(at_ + 1)) : static_cast<int8_t>(at_[1]);
  }
  PoolIndex pool_index() const { return PoolIndex{op() == Op::ldc ? uint16_t{at_[1]} : load_big16(at_ + 1)}; }
  Bci branch_target() const {
    const bool far = info(op()).format == OperandFormat::Branch32;
    return target(far ? load_big32(at_ + 1) : static_cast<uint32_t>(static_cast<int16_t>(load_big16(at_ + 1))));
  }

  // Both kinds of switch.
  Bci default_target() const { return target(switch_word(0)); }
  int case_count() const {
    return static_cast<int>(op() == Op::tableswitch ? switch_word(2) - switch_word(1) + 1 : switch_word(1));
  }
  int32_t case_key(int i) const {
    return static_cast<int32_t>(op() == Op::tableswitch ? switch_word(1) + i : switch_word(2 + 2 * i));
  }
  Bci case_target(int i) const { return target(switch_word(op() == Op::tableswitch ? 3 + i : 3 + 2 * i)); }

 private:
  int switch_padding() const { return 4 - (bci_ & 3); }
  uint32_t switch_word(int i) const { return load_big32(at_ + switch_padding() + ptrdiff_t{4} * i); }
  // Wraps around, so that an unverified offset gives an index out of range and nothing worse.
  Bci target(uint32_t offset) const { return static_cast<Bci>(static_cast<uint32_t>(bci_) + offset); }

  const uint8_t* at_;
  Bci bci_;
};

// Visits the instructions of unchecked code in order, up to the first that is malformed.
template <class Visit>
void for_each_instruction(Bytes code, Visit visit) {
  for (Bci bci{0};;) {
    const int length = checked_instruction_length(code, bci);
    if (length == 0) return;
    visit(Instruction(code.data(), bci));
    bci += length;
  }
}

}  // namespace ijen
