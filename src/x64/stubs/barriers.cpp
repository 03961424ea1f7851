// The slow paths of the barriers, for while the collector marks or moves objects beside the program.
#include "heap/trace/header_word.h"
#include "object/barrier.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"

namespace ijen::x64 {
namespace {

void keep_alive(uint32_t reference) { barrier::take_hold(Ref<>::from_bits(reference)); }

uint32_t copy_of(uint32_t reference) { return barrier::copy_of(Ref<>::from_bits(reference)).bits(); }

void settle(const StoredRef* place) {
  barrier::will_read_weak(place);
  barrier::will_use_as_bits(place, 1);
}

// Passes rax, and has any result there.
template <class Function>
void call_keeping_all(Assembler& as, Function* function) {
  constexpr int kXmmSize = 16;
  as.push(rbp);
  as.mov(rbp, rsp);
  // With rax, these are the general registers that C++ may change.
  push_all(as, kArguments);
  as.and_(rsp, -frame::kAlignment);
  as.sub(rsp, kXmmCount * kXmmSize);
  for (int i = 0; i < kXmmCount; ++i) as.movaps(ptr[rsp + kXmmSize * i], Xmm(i));
  as.mov(rdi, rax);
  call_vm_function(as, function);
  for (int i = 0; i < kXmmCount; ++i) as.movaps(Xmm(i), ptr[rsp + kXmmSize * i]);
  as.lea(rsp, ptr[rbp - sizeof(void*) * std::size(kArguments)]);
  pop_all(as, kArguments);
  as.pop(rbp);
}

// The heap lies above metaspace. For a lower address, the access that follows is to fault.
void return_unless_in_heap(Assembler& as) {
  as.cmp(rax, metaspace::kHighest);
  const Skip in_heap = as.skip_if(Condition::AboveOrEqual);
  as.ret();
  as.land(in_heap);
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
  call_keeping_all(as, keep_alive);
  as.ret();
}

void enqueue_overwritten(Assembler& as) {
  return_unless_in_heap(as);
  as.mov(eax, dword[rax]);
  as.jump_to_stub(Stub::EnqueueReference);
}

void copy_of_loaded(Assembler& as) {
  // Above the return address and rax. It is written whole, so that the caller's pop need not wait.
  const Address loaded = qword[rsp + 2 * sizeof(void*)];
  as.push(rax);
  as.mov(rax, loaded);
  as.imul(rax, qword[thread_field(offsetof(Thread, mutator.zones.scale))]);
  as.shr(rax, 32);
  as.add(rax, qword[thread_field(offsetof(Thread, mutator.zones.entries))]);
  as.cmp(byte[rax], 0);
  const Skip is_to_move = as.skip_if(Condition::Sign);
  as.pop(rax);
  as.ret();

  as.land(is_to_move);
  const Label has_no_copy = as.new_label();
  as.mov(rax, loaded);
  const RegExp original = as.start_of(rax, rax);
  as.cmp(dword[original + Object::kClassOffset], heap::HeaderWord::kForwarded);
  as.jump_if(Condition::NotEqual, has_no_copy);
  as.mov(eax, dword[original + Object::kStatusOffset]);
  const Label done = as.here();
  as.mov(loaded, rax);
  as.pop(rax);
  as.ret();

  as.bind(has_no_copy);
  if (has_wide_references()) as.mov(rax, loaded);
  call_keeping_all(as, copy_of);
  as.mov(eax, eax);
  as.jump(done);
}

void settle_place(Assembler& as) {
  return_unless_in_heap(as);
  call_keeping_all(as, settle);
  as.ret();
}

}  // namespace ijen::x64
