// The stubs that call a method which is known only at run time: the primitives of method handles.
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
  as.mov(eax, dword[in_object(rdi, Object::kClassOffset)]);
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
  as.mov(eax, dword[in_object(rdi, Object::kClassOffset)]);
  as.jump_to_stub(Stub::ThrowSelectionError);
}

}  // namespace

void select_and_call(Assembler& as) {
  as.mov(ebx, eax);
  link_to_overridable(as);
}

// The callee ignores arguments past its own, so dropping the MemberName takes no code.
void handle_primitive(Assembler& as, HandlePrimitive primitive, int argument_slots) {
  const int last = argument_slots - 1;
  if (primitive == HandlePrimitive::InvokeBasic) {
    as.mov(eax, edi);
    as.mov(eax, dword[in_object(rax, known::MethodHandle_form.offset)]);
    as.mov(eax, dword[in_object(rax, known::LambdaForm_vmentry.offset)]);
  } else if (last < Thread::kRegisterArguments) {
    as.mov(eax, kArguments[last].cvt32());
  } else {
    as.mov(eax, dword[extra_argument(last)]);
  }
  as.mov(ebx, dword[in_object(rax, known::MemberName_target.offset)]);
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
