// The ways into a method that are not its own code, and the way from C++ into Java.
#include "execution/entries.h"
#include "debugging/attention.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"
#include "x64/stubs/site_stubs.h"
#include "x64/stubs/vm_calls.h"

namespace ijen::x64 {
namespace {

// Asks C++ where the method rbx is to be entered, and jumps there.
void enter_where_told(Assembler& as, const void* (*find_entry)(Method&)) {
  keeping_arguments(as, [&] {
    as.mov(edi, ebx);
    call_vm_function(as, find_entry);
  });
  as.jmp(rax);
}

}  // namespace

// A C function of the thread, the method, the address of the argument slots and their number.
void call_from_cpp(Assembler& as) {
  constexpr Reg64 kKept[] = {rbx, r12, r13, r14, r15};
  static_assert(frame::kSavedAnchor == -static_cast<int>(sizeof(Anchor)));
  as.push(rbp);
  as.mov(rbp, rsp);
  as.push(qword[rdi + offsetof(Thread, anchor.return_address)]);
  as.push(qword[rdi + offsetof(Thread, anchor.frame)]);
  push_all(as, kKept);
  as.push(rax);  // Aligns the stack.
  as.mov(kThread, rdi);
  as.mov(rbx, rsi);
  as.mov(rax, rdx);

  // The slots beyond the registers go through the thread, from the last one down.
  const Label next = as.here();
  as.cmp(ecx, Thread::kRegisterArguments);
  const Skip copied = as.skip_if(Condition::BelowOrEqual);
  as.dec(ecx);
  as.mov(rdx, qword[rax + rcx * 8]);
  as.mov(qword[extra_argument(0) + rcx * 8], rdx);
  as.jump(next);
  as.land(copied);
  for (int i = 0; i < Thread::kRegisterArguments; ++i) as.mov(kArguments[i], qword[rax + 8 * i]);
  call_method(as);

  as.pop(rcx);
  as.mov(rcx, kThread);
  pop_all(as, kKept);
  as.pop(qword[rcx + offsetof(Thread, anchor.frame)]);
  as.pop(qword[rcx + offsetof(Thread, anchor.return_address)]);
  as.pop(rbp);
  as.ret();
}

void first_call(Assembler& as) { enter_where_told(as, choose_entry); }
void compile_and_enter(Assembler& as) { enter_where_told(as, compile_for_call); }

// Builds a frame that holds only the arguments, and calls the method's body in C++.
void native_entry(Assembler& as) {
  as.push(rbp);
  as.mov(rbp, rsp);
  as.mov(dword[rbp + frame::kMethod], ebx);
  store_any_arguments(as);
  as.movzx(eax, byte[rdi + offsetof(MethodInfo, argument_slots)]);
  as.neg(rax);
  as.lea(rax, ptr[rbp + rax * frame::kSlotSize + frame::kFirstSlot]);
  as.and_(rax, -frame::kAlignment);
  as.mov(rsp, rax);
  as.cmp(rsp, qword[thread_field(offsetof(Thread, poll_limit))]);
  const Skip no_request = as.skip_if(Condition::Above);
  as.call_stub(Stub::CheckEntry);
  as.mov(ebx, dword[rbp + frame::kMethod]);
  as.land(no_request);

  as.lea(rax, ptr[rsp - 8]);  // Where the call below will push its return address.
  as.mov(kAnchorFrame, rbp);
  as.mov(kAnchorReturn, rax);
  as.mov(rdi, kThread);
  as.mov(esi, ebx);
  as.lea(rdx, ptr[rbp + frame::kFirstSlot]);
  as.mov(eax, dword[rbx + offsetof(Method, extras_if_any)]);
  if (code_is_debuggable) {
    call_vm_function(as, debugging::run_native);
  } else {
    as.call(qword[rax + offsetof(MethodExtras, native_body)]);
  }
  const Skip thrown = skip_if_thrown(as);
  as.leave();
  as.ret();
  as.land(thrown);
  as.sub(rsp, frame::kAlignment);  // Over the return address, at which the anchor still points.
  unwind_and_resume(as);
}

void forward_to_successor(Assembler& as) {
  as.mov(eax, dword[rbx + offsetof(Method, extras_if_any)]);
  as.mov(eax, dword[rax + offsetof(MethodExtras, history)]);
  as.mov(ebx, dword[rax + offsetof(MethodHistory, successor)]);
  jump_to_method(as);
}

void enter_method(Assembler& as) {
  if (!code_is_debuggable) return as.ud2();
  as.cmp(byte[thread_field(offsetof(Thread, java.debug.is_interpreted))], 0);
  const Skip is_interpreted = as.skip_if(Condition::NotEqual);
  as.jmp(qword[rbx + offsetof(Method, entry)]);
  as.land(is_interpreted);
  enter_where_told(as, debugging::interpreted_entry_of);
}

}  // namespace ijen::x64
