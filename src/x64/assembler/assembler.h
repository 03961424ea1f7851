// Writing x86-64 code, with Xbyak to encode the instructions.
//
// machine/registers.h describes the calling conventions. Their roles go to these registers:
//
//   rax, rbx, rcx, rdx           scratch A to D; rax is also the result, and rbx the callee
//   xmm0, xmm1                   floating scratch
//   rdi, rsi, rdx, rcx, r8-r11   the arguments, of which the first six are also those of C
//   rdi, rsi, r8-r11, xmm2-xmm7  the operand stack
//   r12, r13                     the interpreter's free slot and bytecode
//   r14, r15, rbp                the context, the thread and the frame
#pragma once

#include <xbyak/xbyak.h>

#include <optional>
#include <vector>

#include "machine/code_buffer.h"
#include "machine/macro_assembler.h"
#include "machine/stubs.h"
#include "object/object.h"

namespace ijen::x64 {

using codegen::Defer;
// Xbyak's own labels cost several hash tables each, which would be most of the time of a baseline compilation.
using codegen::Label;
using Xbyak::Address;
using Xbyak::Operand;
using Xbyak::Reg;
using Xbyak::Reg32;
using Xbyak::Reg64;
using Xbyak::RegExp;
using Xbyak::Xmm;
using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the registers' names.

inline constexpr Reg64 kThread{Operand::R15};
inline constexpr Reg64 kContext{Operand::R14};  // See frame::kContext.
inline constexpr Reg64 kArguments[Thread::kRegisterArguments] = {
    Reg64(Operand::RDI), Reg64(Operand::RSI), Reg64(Operand::RDX), Reg64(Operand::RCX),
    Reg64(Operand::R8),  Reg64(Operand::R9),  Reg64(Operand::R10), Reg64(Operand::R11)};

// Where the operand stack is kept, and what a call into the VM saves.
inline constexpr Reg64 kStackRegisters[] = {Reg64(Operand::RDI), Reg64(Operand::RSI), Reg64(Operand::R8),
                                            Reg64(Operand::R9),  Reg64(Operand::R10), Reg64(Operand::R11)};
inline constexpr int kFirstStackXmm = 2, kStackXmmCount = codegen::kFloatingOperands, kXmmCount = 16;

inline RegExp thread_field(size_t offset) { return kThread + offset; }
inline RegExp extra_argument(int slot) {
  return thread_field(offsetof(Thread, more_arguments) + sizeof(uint64_t) * (slot - Thread::kRegisterArguments));
}
inline RegExp operator+(const Reg& address, FieldOffset offset) { return address + static_cast<size_t>(offset); }
inline RegExp operator+(const RegExp& address, FieldOffset offset) { return address + static_cast<size_t>(offset); }

// The same register as `reg`, in the width of `model`.
inline Reg like(const Reg& model, const Reg& reg) { return reg.changeBit(static_cast<int>(model.getBit())); }
inline Xmm as_xmm(const Reg& reg) { return Xmm(reg.getIdx()); }
inline Xbyak::Reg32e as_general(const Reg& reg) { return Xbyak::Reg32e(reg.getIdx(), static_cast<int>(reg.getBit())); }

// Xbyak takes either as a reference to its base class, which cannot hold an address by value.
class RegisterOrMemory {
 public:
  explicit RegisterOrMemory(const Reg& reg) : register_(reg) {}
  explicit RegisterOrMemory(const Address& address) : address_(address) {}
  operator const Operand&() const { return address_ ? static_cast<const Operand&>(*address_) : register_; }

 private:
  std::optional<Address> address_;
  Reg register_;
};

// The values are those of the instructions' encoding.
enum class Condition : uint8_t {
  Overflow,
  NoOverflow,
  Below,
  AboveOrEqual,
  Equal,
  NotEqual,
  BelowOrEqual,
  Above,
  Sign,
  NoSign,
  Parity,
  NoParity,
  Less,
  GreaterOrEqual,
  LessOrEqual,
  Greater,
};

// The encoding has a bit that denies a condition.
constexpr Condition opposite(Condition condition) { return static_cast<Condition>(static_cast<int>(condition) ^ 1); }

// A forward jump over less than 128 bytes.
enum class Skip : uint32_t {};

class Assembler : public CodeBuffer, public Xbyak::CodeGenerator {
 public:
  class Lease : CodeBuffer::Lease {
   public:
    Assembler& operator*() const { return of(CodeBuffer::Lease::operator*()); }
  };

  Assembler();
  static Assembler& of(CodeBuffer& buffer) { return static_cast<Assembler&>(buffer); }

  uint32_t position() const { return static_cast<uint32_t>(getSize()); }

  // Whether the instructions for floats and doubles take their AVX forms. Where the upper halves of the vector
  // registers are in use, their older forms are slow.
  bool uses_avx() const { return uses_avx_; }
  void set_uses_avx(bool uses) { uses_avx_ = uses; }

  Label new_label();
  // Its jumps come before it, and are as short as a Skip.
  Label new_near_label();
  void bind(Label label);
  uint32_t position_of(Label label) const { return labels_[static_cast<uint32_t>(label)].position; }
  Label here();
  void jump(Label label);
  void jump_if(Condition condition, Label label);
  void call_label(Label label);
  void set_if(Condition condition, const Xbyak::Reg8& to);
  void move_if(Condition condition, const Reg& to, const Operand& from);
  void load_address(const Reg64& to, Label label);
  // Four bytes of data: the distance from their own end to the label.
  void emit_distance_to(Label label);

  // From Skylake to Comet Lake, Intel's processors do not cache a decoded chunk of 32 bytes if a jump, or a comparison
  // that is fused with one, reaches the chunk's end. This pads to prevent that, and may move the comparison.
  void keep_jumps_within_chunks() { keeps_jumps_within_chunks_ = true; }
  // The next instruction is not moved so, since its address has been noted.
  void keep_next_in_place() { kept_in_place_ = position(); }
  // Before a call or a return of that size. Jumps to labels do it themselves.
  void make_room_for_jump(uint32_t size, bool may_fuse = false);
  template <class Right>
  void cmp(const Operand& left, const Right& right) {
    const uint32_t start = position();
    CodeGenerator::cmp(left, right);
    if constexpr (std::is_convertible_v<Right, const Operand&>) {
      if (!can_move(right)) return;
    }
    if (can_move(left)) comparison_ = {start, position()};
  }
  template <class Right>
  void test(const Operand& left, const Right& right) {
    const uint32_t start = position();
    CodeGenerator::test(left, right);
    if (can_move(left)) comparison_ = {start, position()};
  }

  [[nodiscard]] Skip skip();
  [[nodiscard]] Skip skip_if(Condition condition);
  void land(Skip skip);

  // Most of baseline code is these three with [base + offset]. Writing them through Xbyak's general addresses would
  // make a baseline compilation a quarter slower.
  enum class Access : uint8_t { Store = 0x89, Load = 0x8b, LoadAddress = 0x8d };
  void access(Access access, bool is_wide, int reg, int base, int32_t offset) {
    emit_with_base(static_cast<uint8_t>(access), is_wide, reg, base, offset);
  }

  // The address of the object that a register refers to, which is 0 for null. An address scales a register by 8 at
  // most, so for a wide reference this first writes the rest of the product to `temporary`, which may be the reference.
  // It keeps the flags.
  RegExp start_of(const Reg& reference, const Reg& temporary);

  static int32_t offset_of(Stub stub) { return offsetof(Thread, stubs) + sizeof(void*) * static_cast<int>(stub); }
  Address stub_address(Stub stub) const { return qword[thread_field(offset_of(stub))]; }
  void call_stub(Stub stub);
  void jump_to_stub(Stub stub) { jmp(stub_address(stub)); }

  // Says that the last four bytes are such an address.
  void note_address(Relocation::Kind kind) { relocations_.push_back({position() - 4, kind}); }

 private:
  friend class ijen::CodeBuffer;

  // Until a label is bound, its uses form a list. Each holds, in place of its distance, where the one before it ends.
  struct LabelState {
    int32_t position = -1;
    uint32_t last_use = 0;  // Where that ends, or 0.
    bool is_near = false;   // Then a use has one byte, and says how far back the one before it ends.

    bool is_bound() const { return position >= 0; }
  };
  struct Range {
    uint32_t start = 0;
    uint32_t end = 0;
  };

  static bool can_move(const Operand& operand) {
    return !operand.isMEM() || operand.getAddress().getMode() == Address::M_ModRM;
  }
  LabelState& state_of(Label label) { return labels_[static_cast<uint32_t>(label)]; }
  void emit_with_base(uint8_t opcode, bool is_wide, int reg, int base, int32_t offset);
  bool is_in_short_reach(Label label);
  void emit_short_distance_to(Label label);
  void set_short_distance(uint32_t jump_end, uint32_t target);
  // Nothing that was written before a jump's target may move.
  void note_jump_target() { comparison_ = {}; }

  std::vector<LabelState> labels_;
  bool uses_avx_ = false;
  bool keeps_jumps_within_chunks_ = false;
  Range comparison_;  // The last one.
  uint32_t kept_in_place_ = 0;
};

}  // namespace ijen::x64
