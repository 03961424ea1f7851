// Writing x86-64 code, and the registers that all generated code agrees on.
//
// A call passes the callee's Method in rbx and argument slot i in kArguments[i], floating point as its bits; further
// slots go through the thread. The result is in rax. Only rbp and the thread survive a call.
#pragma once

#include <xbyak/xbyak.h>

#include <optional>
#include <vector>

#include "code/code.h"
#include "code/relocation.h"
#include "machine/stubs.h"
#include "object/object.h"

namespace ijen::x64 {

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
inline constexpr int kFirstStackXmm = 2, kStackXmmCount = 6;

inline RegExp thread_field(size_t offset) { return kThread + offset; }
inline RegExp extra_argument(int slot) {
  return thread_field(offsetof(Thread, more_arguments) + sizeof(uint64_t) * (slot - Thread::kRegisterArguments));
}
inline RegExp operator+(const Reg& address, FieldOffset offset) { return address + static_cast<size_t>(offset); }
// The place at `offset` in the object that a register refers to.
inline RegExp in_object(const Reg& reference, int offset) { return reference.cvt64() * kObjectAlignment + offset; }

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

// Xbyak's own labels cost several hash tables each, which would be most of the time of a baseline compilation.
enum class Label : uint32_t {};
// A forward jump over less than 128 bytes.
enum class Skip : uint32_t {};

// The optimizer has one of its own. All others share one, each from a Lease's construction to its end.
class Assembler : public Xbyak::CodeGenerator {
 public:
  class Lease {
   public:
    Lease();
    Assembler& operator*() const { return assembler_; }

   private:
    Locked<LockRank::Assembler> locked_;
    Assembler& assembler_;
  };

  Assembler();

  uint32_t position() const { return static_cast<uint32_t>(getSize()); }

  Label new_label();
  void bind(Label label) { bind_at(label, position()); }
  void bind_at(Label label, uint32_t position);
  // In place of binding it: all jumps to `label` go to `target`.
  void redirect(Label label, Label target);
  uint32_t position_of(Label label) const { return labels_[static_cast<uint32_t>(label)].position; }
  Label here();
  void jump(Label label);
  void jump_if(Condition condition, Label label);
  // Takes back the last instruction, if that is a jump to the label and nothing jumps to its end.
  bool drop_jump_to(Label label);
  void call_label(Label label);
  void set_if(Condition condition, const Xbyak::Reg8& to);
  void move_if(Condition condition, const Reg& to, const Operand& from);
  void load_address(const Reg64& to, Label label);
  // Four bytes of data: the distance from their own end to the label.
  void emit_distance_to(Label label);

  // From Skylake to Comet Lake, Intel's processors decode 32 bytes of code anew each time if a jump, or a comparison
  // that is fused with one, reaches their end. This pads to prevent that, and may move the comparison.
  void keep_jumps_within_chunks() { keeps_jumps_within_chunks_ = true; }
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

  Address stub_address(Stub stub) const {
    return qword[thread_field(offsetof(Thread, stubs) + sizeof(void*) * static_cast<int>(stub))];
  }
  void call_stub(Stub stub) { call(stub_address(stub)); }
  void jump_to_stub(Stub stub) { jmp(stub_address(stub)); }

  // What has been written.
  Bytes instructions() const;

  // Says that the last four bytes are such an address.
  void note_address(Relocation::Kind kind) { relocations_.push_back({position() - 4, kind}); }
  // Of what has been written since the last start.
  std::vector<Relocation> take_relocations() { return std::move(relocations_); }

  // Copies what has been written to the code cache, and starts afresh. Null if the cache is full.
  Code* install(CodeParts parts);
  const uint8_t* install_stub(std::string_view name, CodeKind kind = CodeKind::Stub);
  void start_afresh();

 private:
  struct LabelState {
    int32_t position = -1;
    uint32_t last_use = 0;  // Unbound uses are chained through their own four bytes.
    std::optional<Label> redirected;
  };

  static bool can_move(const Operand& operand) {
    return !operand.isMEM() || operand.getAddress().getMode() == Address::M_ModRM;
  }
  LabelState& state_of(Label label);
  bool emit_short_jump(uint8_t opcode, Label label);

  std::vector<LabelState> labels_;
  std::vector<Relocation> relocations_;
  uint32_t last_jump_end_ = 0;
  bool keeps_jumps_within_chunks_ = false;
  std::pair<uint32_t, uint32_t> comparison_;  // The start and the end of the last one.
};

}  // namespace ijen::x64
