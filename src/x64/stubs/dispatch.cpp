// The stubs that find the method for a receiver's class, for the interpreter and for an inline cache that has missed.
#include "code/cells.h"
#include "x64/assembler/sequences.h"
#include "x64/stubs/generators.h"

namespace ijen::x64 {
namespace {

void dispatch(Assembler& as, bool through_interface) {
  const Label slow = as.new_label();
  if (through_interface) as.mov(edx, dword[rbx + offsetof(MethodSlot, referenced)]);
  as.mov(ebx, dword[rbx + offsetof(MethodSlot, dispatched)]);
  as.test(ebx, ebx);
  as.jump_if(Condition::Equal, slow);
  if (through_interface) {
    // Resolution fills `referenced` first, but we read it first: a stale null only sends us the slow way.
    // The receiver must have the interface that the call names. Finding that one's itable proves it.
    as.cmp(dword[rbx + offsetof(Method, dispatch_index)], 0);
    const Skip no_itable = as.skip_if(Condition::Sign);
    as.cmp(edx, dword[rbx + offsetof(Method, holder)]);
    const Skip same = as.skip_if(Condition::Equal);
    as.land(no_itable);
    find_secondary(as, rax, rcx, edx);
    as.jump_if(Condition::NotEqual, slow);
    as.land(same);
  }
  select_from_tables(as, slow);
  as.mov(eax, ecx);
  as.ret();
  as.bind(slow);
  as.xor_(ebx, ebx);
  as.jump_to_stub(Stub::ResolveCall);
}

void miss(Assembler& as, bool through_interface) {
  if (!through_interface) {
    as.mov(ecx, dword[rbx + offsetof(InlineCache, only_target)]);
    as.test(ecx, ecx);
    const Skip overridable = as.skip_if(Condition::Equal);
    as.mov(eax, ecx);
    as.ret();
    as.land(overridable);
  }
  as.cmp(dword[rbx + offsetof(InlineCache, entry)], 0);
  const Skip filled = as.skip_if(Condition::NotEqual);
  as.jump_to_stub(Stub::ResolveCall);
  as.land(filled);
  const Address second = dword[rbx + offsetof(InlineCache, second)];
  as.cmp(second, 0);
  const Skip has_second = as.skip_if(Condition::NotEqual);
  as.mov(second, eax);
  as.land(has_second);
  // Counts the receiver as of the second class or of another, without a branch.
  static_assert(offsetof(InlineCache, others_count) == offsetof(InlineCache, second_count) + 4);
  as.xor_(ecx, ecx);
  as.cmp(second, eax);
  as.setne(cl);
  as.inc(dword[rbx + rcx * 4 + offsetof(InlineCache, second_count)]);
  as.mov(ebx, dword[rbx + offsetof(InlineCache, slot)]);
  dispatch(as, through_interface);
}

}  // namespace

void dispatch_virtual(Assembler& as) { dispatch(as, false); }
void dispatch_interface(Assembler& as) { dispatch(as, true); }
void miss_virtual(Assembler& as) { miss(as, false); }
void miss_interface(Assembler& as) { miss(as, true); }

}  // namespace ijen::x64
