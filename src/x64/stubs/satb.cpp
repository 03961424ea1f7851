// The stubs that add a reference to the thread's SATB queue while the collector marks.
#include "object/barrier.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"

namespace ijen::x64 {
namespace {

void keep_alive(uint32_t reference) { barrier::take_hold(Ref<>::from_bits(reference)); }

void call_keep_alive(Assembler& as) {
  constexpr int kXmmSize = 16;
  as.push(rbp);
  as.mov(rbp, rsp);
  // With rax, these are the general registers that C++ may change.
  push_all(as, kArguments);
  as.and_(rsp, -frame::kAlignment);
  as.sub(rsp, kXmmCount * kXmmSize);
  for (int i = 0; i < kXmmCount; ++i) as.movaps(ptr[rsp + kXmmSize * i], Xmm(i));
  as.mov(edi, eax);
  call_vm_function(as, keep_alive);
  for (int i = 0; i < kXmmCount; ++i) as.movaps(Xmm(i), ptr[rsp + kXmmSize * i]);
  as.lea(rsp, ptr[rbp - sizeof(void*) * std::size(kArguments)]);
  pop_all(as, kArguments);
  as.pop(rbp);
  as.ret();
}

}  // namespace

void enqueue_reference(Assembler& as) {
  const Address top = qword[thread_field(offsetof(Thread, mutator.satb_queue.top))];
  as.test(eax, eax);
  const Skip is_null = as.skip_if(Condition::Equal);
  as.push(rcx);
  as.mov(rcx, top);
  as.cmp(rcx, qword[thread_field(offsetof(Thread, mutator.satb_queue.end))]);
  const Skip is_full = as.skip_if(Condition::Equal);
  as.mov(dword[rcx], eax);
  as.add(rcx, sizeof(StoredRef));
  as.mov(top, rcx);
  as.pop(rcx);
  as.land(is_null);
  as.ret();
  as.land(is_full);
  as.pop(rcx);
  call_keep_alive(as);
}

void enqueue_overwritten(Assembler& as) {
  // The heap lies above metaspace. For a lower address, the store that follows is to fault.
  as.cmp(rax, metaspace::kHighest);
  const Skip in_heap = as.skip_if(Condition::AboveOrEqual);
  as.ret();
  as.land(in_heap);
  as.mov(eax, dword[rax]);
  as.jump_to_stub(Stub::EnqueueReference);
}

}  // namespace ijen::x64
