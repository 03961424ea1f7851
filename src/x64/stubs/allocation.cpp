// The stubs that take a new array from the thread's TLAB.
#include "loading/load.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"

namespace ijen::x64 {
namespace {

// With the element's size as a power of two in rcx.
void allocate_array_inline(Assembler& as) {
  constexpr int kLongestInTlab = 1 << 24;
  const Address top = qword[thread_field(offsetof(Thread, mutator.tlab.top))];
  const Label slow = as.new_label();
  as.cmp(eax, kLongestInTlab);
  as.jump_if(Condition::Above, slow);
  as.mov(edx, eax);
  as.shl(edx, cl);
  // Rounding up also makes room for the gap before 8-byte elements.
  as.add(edx, Array::data_offset(BasicType::Int) + object_alignment() - 1);
  as.test(ecx, ecx);
  const Skip wider = as.skip_if(Condition::NotEqual);
  as.add(edx, Array::data_offset(BasicType::Byte) - Array::data_offset(BasicType::Int));
  as.land(wider);
  as.and_(edx, -static_cast<int>(object_alignment()));
  as.mov(rcx, top);
  as.add(rdx, rcx);
  as.cmp(rdx, qword[thread_field(offsetof(Thread, mutator.tlab.end))]);
  as.jump_if(Condition::Above, slow);
  as.mov(top, rdx);
  as.mov(dword[rcx + Object::kClassOffset], ebx);
  as.mov(dword[rcx + Array::kLengthOffset], eax);
  as.mov(rax, rcx);
  as.shr(rax, ref_shift());
  as.ret();
  as.bind(slow);
  as.jump_to_stub(Stub::AllocateArray);
}

}  // namespace

void new_array(Assembler& as) {
  as.mov(ecx, size_shift(BasicType::Reference));
  allocate_array_inline(as);
}

void new_primitive_array(Assembler& as) {
  as.mov(ecx, ebx);
  as.and_(ecx, 3);  // As size_shift().
  load_vm_address(as, rdx, primitive_array_classes);
  as.mov(ebx, dword[rdx + rbx * sizeof(Meta<Class>)]);
  allocate_array_inline(as);
}

}  // namespace ijen::x64
