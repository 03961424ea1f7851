#include "x64/stubs/vm_calls.h"

#include "execution/unwind.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"
#include "x64/stubs/site_stubs.h"

namespace ijen::x64 {
namespace {

// With a word of padding.
constexpr int xmm_area_size(int xmm_count) { return frame::kSlotSize * (xmm_count + 1); }

}  // namespace

void save_stack_registers(Assembler& as, int xmm_count) {
  static_assert(std::size(kStackRegisters) == frame::kSavedRegisters);
  push_all(as, kStackRegisters);
  as.sub(rsp, xmm_area_size(xmm_count));
  for (int i = 0; i < xmm_count; ++i) as.movsd(qword[rsp + frame::kSlotSize * i], Xmm(kFirstStackXmm + i));
}

void restore_stack_registers(Assembler& as, int xmm_count) {
  for (int i = 0; i < xmm_count; ++i) as.movsd(Xmm(kFirstStackXmm + i), qword[rsp + frame::kSlotSize * i]);
  as.lea(rsp, ptr[rsp + xmm_area_size(xmm_count)]);
  pop_all(as, kStackRegisters);
}

Skip skip_if_thrown(Assembler& as) {
  as.cmp(dword[thread_field(offsetof(Thread, exception))], 0);
  return as.skip_if(Condition::NotEqual);
}

void unwind_and_resume(Assembler& as) {
  as.sub(rsp, align_up(sizeof(Resumption), 16));
  as.mov(rdi, kThread);
  as.mov(rsi, rsp);
  call_vm_function(as, unwind);
  resume(as);
}

void return_from_slow_path(Assembler& as) {
  restore_stack_registers(as, kStackXmmCount);
  as.ret();
}

void call_slow_path(Assembler& as) {
  as.mov(kAnchorFrame, rbp);
  as.mov(kAnchorReturn, rsp);
  save_stack_registers(as, kStackXmmCount);
  as.mov(rdi, kThread);
  as.mov(rsi, rax);
  as.mov(rdx, rbx);
  as.call(rcx);
  const Skip thrown = skip_if_thrown(as);
  return_from_slow_path(as);
  as.land(thrown);
  unwind_and_resume(as);
}

}  // namespace ijen::x64

const int ijen::kWordsSavedBySlowPath =
    frame::kSavedRegisters + x64::xmm_area_size(x64::kStackXmmCount) / frame::kSlotSize;
