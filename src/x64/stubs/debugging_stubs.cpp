#include "x64/stubs/debugging_stubs.h"

#include "debugging/attention.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/site_stubs.h"

namespace ijen::x64 {

void call_method(Assembler& as) {
  code_is_debuggable ? as.call_stub(Stub::EnterMethod) : as.call(qword[rbx + offsetof(Method, entry)]);
}

void jump_to_method(Assembler& as) {
  code_is_debuggable ? as.jump_to_stub(Stub::EnterMethod) : as.jmp(qword[rbx + offsetof(Method, entry)]);
}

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

void enter_method(Assembler& as) {
  if (!code_is_debuggable) return as.ud2();
  as.cmp(byte[thread_field(offsetof(Thread, java.debug.is_interpreted))], 0);
  const Skip is_interpreted = as.skip_if(Condition::NotEqual);
  as.jmp(qword[rbx + offsetof(Method, entry)]);
  as.land(is_interpreted);
  keeping_arguments(as, [&] {
    as.mov(edi, ebx);
    call_vm_function(as, debugging::interpreted_entry_of);
  });
  as.jmp(rax);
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
