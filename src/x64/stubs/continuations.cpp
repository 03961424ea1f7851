// The entry of Continuation.enterSpecial. thread/continuation_entry.h shows its frame.
#include "continuations/entering.h"
#include "continuations/thaw.h"
#include "thread/continuation_entry.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"
#include "x64/stubs/site_stubs.h"
#include "x64/stubs/vm_calls.h"

namespace ijen::x64 {

ContinuationReturns continuation_entry(Assembler& as) {
  const Label barrier = as.new_label();
  as.push(rbp);
  as.mov(rbp, rsp);
  as.sub(rsp, ContinuationEntry::kFrameSize);
  as.mov(dword[rbp + frame::kMethod], ebx);
  for (int i = 0; i < ContinuationEntry::kArgumentCount; ++i)
    as.mov(qword[rbp + frame::slot_offset(FrameSlot{i})], kArguments[i]);

  as.lea(rax, ptr[rsp - 8]);  // Where the call below will push its return address.
  as.mov(kAnchorFrame, rbp);
  as.mov(kAnchorReturn, rax);
  as.mov(rdi, kThread);
  call_vm_function(as, continuations::enter);
  as.test(eax, eax);
  as.jump_if(Condition::Equal, barrier);

  as.mov(ebx, eax);
  as.mov(edi, dword[rbp + frame::slot_offset(ContinuationEntry::kContinuationSlot)]);
  as.xor_(esi, esi);
  call_method(as);

  // The continuation has ended, perhaps by an exception.
  const uint32_t end = as.position();
  as.mov(rdi, kThread);
  call_vm_function(as, continuations::leave);
  as.leave();
  const Skip thrown = skip_if_thrown(as);
  as.ret();
  as.land(thrown);
  as.jump_to_stub(Stub::Rethrow);

  // The frames go just below the entry, so the C++ that copies them must run further down.
  as.bind(barrier);
  const uint32_t barrier_position = as.position();
  as.mov(rsi, rax);
  as.mov(eax, dword[rsp + offsetof(ContinuationEntry, thaw_room)]);
  as.sub(rsp, rax);
  as.sub(rsp, align_up(sizeof(Resumption), frame::kAlignment));
  as.mov(rdi, kThread);
  as.mov(rdx, rsp);
  call_vm_function(as, continuations::thaw);
  resume(as);
  return {end, barrier_position};
}

}  // namespace ijen::x64
