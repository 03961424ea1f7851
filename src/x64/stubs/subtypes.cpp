// The stub that tests for a supertype which is not in a class's display.
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"
#include "x64/stubs/vm_calls.h"

namespace ijen::x64 {
namespace {

bool is_array_subtype(const Class* sub, const Class* super) { return sub->is_secondary_subtype_of(*super); }

}  // namespace

// It answers in the flags, with "equal" for yes.
void is_secondary_subtype(Assembler& as) {
  const Label missing = as.new_label();
  as.cmp(eax, ebx);
  const Skip same = as.skip_if(Condition::Equal);
  find_secondary(as, rax, rcx, ebx);
  as.jump_if(Condition::NotEqual, missing);
  as.land(same);
  as.ret();

  as.bind(missing);
  as.cmp(byte[rbx + offsetof(Class, kind)], static_cast<int>(ClassKind::ObjectArray));
  const Skip arrays = as.skip_if(Condition::Equal);
  as.ret();
  as.land(arrays);
  // Arrays are compared by their elements, in C++. Intrinsics come here with the stack aligned the other way.
  as.push(rbp);
  as.mov(rbp, rsp);
  as.and_(rsp, -frame::kAlignment);
  as.push(rax);
  save_stack_registers(as, kOptimizedXmmCount);
  as.mov(edi, eax);
  as.mov(esi, ebx);
  call_vm_function(as, is_array_subtype);
  as.cmp(al, 1);
  restore_stack_registers(as, kOptimizedXmmCount);
  as.pop(rax);
  as.leave();
  as.ret();
}

}  // namespace ijen::x64
