// The stubs that call a method which is known only at run time: the primitives of method handles.
#include "execution/foreign_signatures.h"
#include "object/dispatch.h"
#include "object/known.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"

namespace ijen::x64 {
namespace {

// Tail-calls the method rbx on the receiver, whose class decides.
void link_to_overridable(Assembler& as) {
  const Label not_in_tables = as.new_label();
  // The search changes two argument registers, which wait in xmm registers meanwhile.
  auto restore_arguments = [&] {
    as.movq(rcx, xmm0);
    as.movq(rdx, xmm1);
  };
  as.mov(eax, dword[as.start_of(rdi, rax) + Object::kClassOffset]);
  as.movq(xmm0, rcx);
  as.movq(xmm1, rdx);
  select_from_tables(as, not_in_tables);
  as.mov(ebx, ecx);
  restore_arguments();
  jump_to_method(as);

  as.bind(not_in_tables);
  restore_arguments();
  keeping_arguments(as, [&] {
    as.mov(edi, eax);
    as.mov(esi, ebx);
    call_vm_function(as, select_method);
  });
  as.test(eax, eax);
  const Skip failed = as.skip_if(Condition::Equal);
  as.mov(ebx, eax);
  jump_to_method(as);
  as.land(failed);
  as.mov(eax, dword[as.start_of(rdi, rax) + Object::kClassOffset]);
  as.jump_to_stub(Stub::ThrowSelectionError);
}

// JDK 17's entry point gets its stub at its first call. If there is no room for that, the method handle that comes
// first among the arguments does the same work slowly.
void link_to_incubating_native(Assembler& as, int argument_slots) {
  load_last_argument(as, argument_slots);
  as.mov(rbx, qword[as.start_of(rax, rbx) + known::IncubatingEntryPoint_stub.offset]);
  as.test(rbx, rbx);
  const Skip is_first_call = as.skip_if(Condition::Equal);
  as.jmp(rbx);
  as.land(is_first_call);
  keeping_arguments(as, [&] {
    as.mov(edi, eax);
    call_vm_function(as, link_incubating_entry_point);
  });
  as.test(rax, rax);
  const Skip has_no_stub = as.skip_if(Condition::Equal);
  as.jmp(rax);
  as.land(has_no_stub);
  handle_primitive(as, HandlePrimitive::InvokeBasic, argument_slots);
}

void link_to_native(Assembler& as, int argument_slots) {
  if (known::has(KnownClass::IncubatingEntryPoint)) return link_to_incubating_native(as, argument_slots);
  load_last_argument(as, argument_slots);
  as.jmp(downcall_stub_of(as, rax));
}

}  // namespace

void select_and_call(Assembler& as) {
  as.mov(ebx, eax);
  link_to_overridable(as);
}

// The callee ignores arguments past its own, so dropping the MemberName takes no code.
void handle_primitive(Assembler& as, HandlePrimitive primitive, int argument_slots) {
  if (primitive == HandlePrimitive::LinkToNative) return link_to_native(as, argument_slots);
  if (primitive == HandlePrimitive::InvokeBasic) {
    as.mov(eax, edi);
    for (const FieldOffset field : {known::MethodHandle_form.offset, known::LambdaForm_vmentry.offset}) {
      as.mov(eax, dword[as.start_of(rax, rax) + field]);
      after_reference_read(as, eax);
    }
  } else {
    load_last_argument(as, argument_slots);
  }
  as.mov(ebx, dword[as.start_of(rax, rbx) + known::MemberName_target.offset]);
  if (primitive != HandlePrimitive::InvokeBasic && primitive != HandlePrimitive::LinkToStatic) {
    as.and_(edi, edi);
    const Skip not_null = as.skip_if(Condition::NotEqual);
    as.jump_to_stub(Stub::ThrowNullPointer);
    as.land(not_null);
    if (primitive != HandlePrimitive::LinkToSpecial) return link_to_overridable(as);
  }
  jump_to_method(as);
}

}  // namespace ijen::x64
