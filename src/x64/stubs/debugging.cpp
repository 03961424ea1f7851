// The stubs of debuggable code. debugging/attention.h has the model.
#include "debugging/attention.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"
#include "x64/stubs/site_stubs.h"

namespace ijen::x64 {

// No operand is in a register.
void attend_to_frame(Assembler& as) {
  if (!code_is_debuggable) return as.ud2();
  as.mov(kAnchorFrame, rbp);
  as.mov(kAnchorReturn, rsp);
  as.sub(rsp, align_up(sizeof(Resumption), 16) + 8);
  as.mov(rdi, kThread);
  as.mov(rsi, rsp);
  call_vm_function(as, debugging::attend);
  resume(as);
}

void enter_vital_method(Assembler& as) {
  as.mov(eax, kArguments[0].cvt32());
  as.jump_to_stub(Stub::RunVitalMethod);
}

void enter_given_method(Assembler& as) {
  as.mov(ebx, kArguments[1].cvt32());
  as.jmp(kArguments[2]);
}

}  // namespace ijen::x64
