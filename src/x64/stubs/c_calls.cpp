// The stubs between Java code and C, by the System V convention.
#include <algorithm>

#include "base/checks.h"
#include "base/fatal.h"
#include "machine/c_stubs.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/site_stubs.h"

namespace ijen {
namespace x64 {
namespace {

using Kind = CPlace::Kind;

constexpr int kWord = sizeof(uint64_t);
constexpr int kGeneralParameters = 6, kFloatingParameters = 8;
// C passes nothing in these two.
constexpr Reg64 kTemporary{Operand::R10}, kStubData{Operand::R11};

// Extends a narrow number as Java code expects. C leaves any bits above it.
void extend(Assembler& as, BasicType type, const Reg64& reg) {
  switch (type) {
    case BasicType::Boolean:
      as.test(reg.cvt8(), reg.cvt8());
      as.set_if(Condition::NotEqual, reg.cvt8());
      return as.movzx(reg.cvt32(), reg.cvt8());
    case BasicType::Byte: return as.movsx(reg.cvt32(), reg.cvt8());
    case BasicType::Char: return as.movzx(reg.cvt32(), reg.cvt16());
    case BasicType::Short: return as.movsx(reg.cvt32(), reg.cvt16());
    case BasicType::Int:
    case BasicType::Float: return as.mov(reg.cvt32(), reg.cvt32());
    default: return;
  }
}

void read_register(Assembler& as, const Reg64& to, CPlace from) {
  if (from.kind == Kind::Floating) {
    as.movq(to, Xmm(from.index));
  } else if (from.index != to.getIdx()) {
    as.mov(to, Reg64(from.index));
  }
}

void write_register(Assembler& as, CPlace to, const Reg64& from) {
  if (to.kind == Kind::Floating) {
    as.movq(Xmm(to.index), from);
  } else if (to.index != from.getIdx()) {
    as.mov(Reg64(to.index), from);
  }
}

void stop_thread(Thread& thread) { thread.stop_running(); }
void start_thread(Thread& thread) { thread.start_running(); }

// Writes a stub that calls C. Its frame has the stack arguments at the bottom, and its own addresses at the top.
class CallWriter {
 public:
  CallWriter(Assembler& assembler, const CSignature& signature)
      : as(assembler),
        signature_(signature),
        is_from_java_(signature.kind != CStubKind::FromSlots),
        temporary_(is_from_java_ ? rbx : kTemporary) {}

  void write_from_slots() {
    enter_frame();
    as.mov(own_word(Kind::Function), rcx);
    as.mov(kStubData, rdx);
    call();
    as.leave();
    as.ret();
  }

  void write_critical_downcall() {
    set_anchor();  // For a crash report.
    enter_frame();
    call();
    as.leave();
    as.ret();
  }

  // The transitions are those of Thread::stop_running and start_running, which do all but the usual case.
  void write_downcall() {
    const Label stop_slowly = as.new_label(), fence = as.new_label(), start_slowly = as.new_label();
    const Address running = dword[thread_field(Thread::running_offset())];
    set_anchor();
    as.mov(running, 0);
    jump_if_requested(Thread::kAwaited, stop_slowly);
    const Label stopped = as.here();
    enter_frame();
    call();
    as.mov(running, 1);
    as.cmp(byte[thread_field(Thread::needs_own_fence_offset())], 0);
    as.jump_if(Condition::NotEqual, fence);
    const Label fenced = as.here();
    jump_if_requested(Thread::kHeededOnStarting, start_slowly);
    const Label started = as.here();
    as.leave();
    // The function may have used JNI.
    as.cmp(dword[thread_field(offsetof(Thread, exception))], 0);
    const Skip thrown = as.skip_if(Condition::NotEqual);
    as.ret();
    as.land(thrown);
    as.jump_to_stub(Stub::Rethrow);

    as.bind(stop_slowly);
    keeping_arguments(as, [&] { call_with_thread(stop_thread); });
    as.jump(stopped);
    as.bind(fence);
    full_fence(as);
    as.jump(fenced);
    as.bind(start_slowly);
    as.mov(rbx, rax);
    call_with_thread(start_thread);
    as.mov(rax, rbx);
    as.jump(started);
  }

 private:
  static constexpr int kOwnWords = 3;

  static Address own_word(Kind kind) {
    switch (kind) {
      case Kind::Function: return qword[rbp - kWord];
      case Kind::ResultBuffer: return qword[rbp - 2 * kWord];
      default: return qword[rbp - kOwnWords * kWord];
    }
  }

  void set_anchor() {
    as.mov(kAnchorFrame, rbp);
    as.mov(kAnchorReturn, rsp);
  }

  // The checked build follows each transition in C++.
  void jump_if_requested(uint32_t requests, Label label) {
    if constexpr (checks::kEnabled) return as.jump(label);
    as.test(dword[thread_field(offsetof(Thread, requests))], requests);
    as.jump_if(Condition::NotEqual, label);
  }

  void call_with_thread(void (*function)(Thread&)) {
    as.mov(rdi, kThread);
    call_vm_function(as, function);
  }

  void enter_frame() {
    int stack_size = 0;
    for (const CArgument& argument : signature_.arguments) {
      if (argument.place.kind == Kind::Stack) stack_size = std::max(stack_size, argument.place.index + kWord);
    }
    as.push(rbp);
    as.mov(rbp, rsp);
    as.sub(rsp, align_up(stack_size + kOwnWords * kWord, frame::kAlignment));
  }

  // Leaves the result in rax.
  void call() {
    // Java code and C take their arguments in the same registers, in the same order. The function's address comes first
    // and is not passed on, so each argument moves to a register whose value has been moved already.
    for (const CArgument& argument : signature_.arguments) {
      if (argument.place.kind != Kind::General) pass(argument);
    }
    for (const CArgument& argument : signature_.arguments) {
      if (argument.place.kind != Kind::General) continue;
      pass(argument);
      overwritten_ |= 1U << argument.place.index;
    }
    as.call(own_word(Kind::Function));
    if (has_place(Kind::ErrnoBuffer)) capture_errno();
    take_results();
  }

  bool has_place(Kind kind) const {
    return std::ranges::any_of(signature_.arguments,
                               [&](const CArgument& argument) { return argument.place.kind == kind; });
  }

  bool is_in_register(int slot) const { return is_from_java_ && slot < Thread::kRegisterArguments; }

  RegisterOrMemory source_of(int slot) const {
    if (!is_in_register(slot))
      return RegisterOrMemory(qword[is_from_java_ ? extra_argument(slot) : kStubData - kWord * slot]);
    require((overwritten_ >> kArguments[slot].getIdx() & 1) == 0, "the arguments of a downcall are not in C's order");
    return RegisterOrMemory(kArguments[slot]);
  }

  // Gives the register that has the argument, which is `spare` unless it was in one already.
  Reg64 load(const CArgument& argument, const Reg64& spare) {
    const RegisterOrMemory source = source_of(argument.slot);
    if (argument.type != BasicType::Reference) {
      if (is_in_register(argument.slot)) return kArguments[argument.slot];
      as.mov(spare, source);
      return spare;
    }
    as.mov(spare, source);
    as.and_(spare.cvt32(), spare.cvt32());
    if (is_from_java_) {
      as.lea(spare, ptr[as.start_of(spare, spare)]);
      as.add(spare, source_of(argument.slot + 1));
    } else {
      const Skip is_null = as.skip_if(Condition::Equal);
      as.lea(spare, ptr[kStubData - kWord * argument.slot]);
      as.land(is_null);
    }
    return spare;
  }

  void pass(const CArgument& argument) {
    const CPlace place = argument.place;
    const Reg64 value = load(argument, place.kind == Kind::General ? Reg64(place.index) : temporary_);
    switch (place.kind) {
      case Kind::General:
      case Kind::Floating: return write_register(as, place, value);
      case Kind::Stack: return as.mov(qword[rsp + place.index], value);
      default: return as.mov(own_word(place.kind), value);
    }
  }

  void capture_errno() {
    as.mov(rcx, qword[thread_field(offsetof(Thread, errno_address))]);
    as.mov(ecx, dword[rcx]);
    as.mov(kTemporary, own_word(Kind::ErrnoBuffer));
    as.mov(dword[kTemporary], ecx);
  }

  void take_results() {
    if (signature_.results.size() == 1) {
      read_register(as, rax, signature_.results.front());
      extend(as, signature_.result, rax);
    } else if (!signature_.results.empty()) {
      as.mov(kTemporary, own_word(Kind::ResultBuffer));
      int offset = 0;
      for (const CPlace place : signature_.results) {
        read_register(as, rcx, place);
        as.mov(qword[kTemporary + offset], rcx);
        offset += size_in_buffer(place);
      }
    }
  }

  Assembler& as;  // NOLINT(readability-identifier-naming): as in every other generator.
  const CSignature& signature_;
  const bool is_from_java_;
  const Reg64 temporary_;
  uint32_t overwritten_ = 0;  // A bit for each general register.
};

// Its frame has the slots at the bottom, and the result buffer at the top. The UpcallTarget is in kStubData.
void write_upcall(Assembler& as, const CSignature& signature) {
  constexpr int kStackArguments = frame::kReturnAddress + kWord;
  int slot_limit = Thread::kRegisterArguments, buffer_size = 0;
  for (const CArgument& argument : signature.arguments)
    slot_limit = std::max(slot_limit, argument.slot + slot_count(argument.type));
  for (const CPlace place : signature.results) buffer_size += size_in_buffer(place);
  as.push(rbp);
  as.mov(rbp, rsp);
  as.sub(rsp, align_up(slot_limit * kWord + buffer_size, frame::kAlignment));

  for (const CArgument& argument : signature.arguments) {
    switch (argument.place.kind) {
      case Kind::Stack: as.mov(kTemporary, qword[rbp + kStackArguments + argument.place.index]); break;
      case Kind::StackArguments: as.lea(kTemporary, ptr[rbp + kStackArguments]); break;
      case Kind::ResultBuffer: as.lea(kTemporary, ptr[rbp - buffer_size]); break;
      default: read_register(as, kTemporary, argument.place);
    }
    extend(as, argument.type, kTemporary);
    as.mov(qword[rsp + argument.slot * kWord], kTemporary);
  }
  as.mov(rdi, kStubData);
  as.mov(rsi, rsp);
  as.call(qword[kStubData + offsetof(UpcallTarget, run)]);

  if (signature.results.size() == 1) {
    write_register(as, signature.results.front(), rax);
  } else {
    int offset = -buffer_size;
    for (const CPlace place : signature.results) {
      as.mov(kTemporary, qword[rbp + offset]);
      write_register(as, place, kTemporary);
      offset += size_in_buffer(place);
    }
  }
  as.leave();
  as.ret();
}

}  // namespace
}  // namespace x64

void write_c_stub(CodeBuffer& buffer, const CSignature& signature) {
  x64::Assembler& as = x64::Assembler::of(buffer);
  switch (signature.kind) {
    case CStubKind::Downcall: return x64::CallWriter(as, signature).write_downcall();
    case CStubKind::CriticalDowncall: return x64::CallWriter(as, signature).write_critical_downcall();
    case CStubKind::FromSlots: return x64::CallWriter(as, signature).write_from_slots();
    case CStubKind::Upcall: return x64::write_upcall(as, signature);
  }
}

void write_upcall_entry(CodeBuffer& buffer, const UpcallTarget& target) {
  x64::Assembler& as = x64::Assembler::of(buffer);
  as.mov(x64::kStubData, reinterpret_cast<uintptr_t>(&target));
  as.jmp(x64::qword[x64::kStubData + offsetof(UpcallTarget, stub)]);
}

CPlace CParameters::next(BasicType type) {
  if (is_floating(type) && floating_count_ < x64::kFloatingParameters)
    return {CPlace::Kind::Floating, floating_count_++};
  if (!is_floating(type) && general_count_ < x64::kGeneralParameters)
    return {CPlace::Kind::General, static_cast<uint16_t>(x64::kArguments[general_count_++].getIdx())};
  const CPlace place{CPlace::Kind::Stack, stack_size_};
  stack_size_ += x64::kWord;
  return place;
}

// xmm0 and rax have the same number.
CPlace c_place_of_result(BasicType type) {
  return {is_floating(type) ? CPlace::Kind::Floating : CPlace::Kind::General};
}

std::optional<CPlace> c_place_of_storage(int type, int index) {
  enum StorageType : uint8_t { kInteger, kVector, kX87, kStack, kPlaceholder };
  constexpr CPlace::Kind kPlaceholders[] = {CPlace::Kind::Function, CPlace::Kind::ResultBuffer,
                                            CPlace::Kind::ErrnoBuffer};
  const auto number = static_cast<uint16_t>(index);
  switch (type) {
    case kInteger: return CPlace{CPlace::Kind::General, number};
    case kVector: return CPlace{CPlace::Kind::Floating, number};
    case kStack: return CPlace{CPlace::Kind::Stack, number};
    case kPlaceholder: return CPlace{kPlaceholders[index]};
    default: return std::nullopt;
  }
}

int size_in_buffer(CPlace place) { return place.kind == CPlace::Kind::Floating ? 2 * x64::kWord : x64::kWord; }

}  // namespace ijen
