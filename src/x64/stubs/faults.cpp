#include "machine/faults.h"

#include "code/code.h"
#include "code/optimized_info.h"
#include "machine/stubs.h"

namespace ijen {

bool turn_fault_into_exception(const siginfo_t& signal, ucontext_t& context) {
  // Past the last field of the largest object, and below anything that is ever mapped.
  constexpr uintptr_t kNullRange = MiB;
  greg_t* registers = context.uc_mcontext.gregs;
  const auto* pc = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
  const Code* code = Code::containing(pc);
  if (code == nullptr) return false;

  if (signal.si_signo == SIGBUS && code->kind() == CodeKind::Stub) {
    // An intrinsic has no frame, so this is a tail call.
    registers[REG_RIP] = reinterpret_cast<greg_t>(address_of(Stub::ThrowUnsafeFault));
    return true;
  }
  const bool is_null = signal.si_signo == SIGSEGV && reinterpret_cast<uintptr_t>(signal.si_addr) < kNullRange;
  const bool is_optimized = code->kind() == CodeKind::Optimized;
  // Code that expects a fault has a site one byte into the instruction, as if that were a call.
  const uint8_t* return_address = pc + 1;
  if (is_optimized) {
    // A vector may reach into unmapped memory that the program itself never touches, so any address is expected. The
    // frame deoptimizes, and an access that is really wrong then faults again.
    if (signal.si_signo != SIGSEGV && signal.si_signo != SIGBUS) return false;
    if (code->optimized_info()->site_at(return_address - code->start()) == nullptr) return false;
  } else if (!is_null || code->kind() != CodeKind::Baseline || code->site_at(return_address) == nullptr) {
    return false;
  }
  registers[REG_RSP] -= sizeof(void*);
  *reinterpret_cast<const uint8_t**>(registers[REG_RSP]) = return_address;
  registers[REG_RIP] = reinterpret_cast<greg_t>(is_optimized ? code->start() + code->optimized_info()->stub_offset
                                                             : address_of(Stub::ThrowNullPointer));
  return true;
}

}  // namespace ijen
