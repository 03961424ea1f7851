// The MacroAssembler's jumps, frames and calls.
#include "machine/macro_assembler.h"
#include "x64/assembler/macro_operands.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"

namespace ijen::codegen {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the registers' names.

uint32_t MacroAssembler::position() const { return x64::Assembler::of(buffer_).position(); }
Label MacroAssembler::new_label() { return x64::Assembler::of(buffer_).new_label(); }
Label MacroAssembler::new_near_label() { return x64::Assembler::of(buffer_).new_near_label(); }
void MacroAssembler::bind(Label label) { x64::Assembler::of(buffer_).bind(label); }
void MacroAssembler::align() { x64::Assembler::of(buffer_).align(16); }

void MacroAssembler::jump(Label label) { x64::Assembler::of(buffer_).jump(label); }
void MacroAssembler::jump_to_address(Operand target) {
  x64::Assembler::of(buffer_).jmp(x64::operand_of(kPointer, target));
}

void MacroAssembler::branch_if(const Condition& condition, Label label) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  as.jump_if(x64::set_flags(as, condition), label);
}

void MacroAssembler::branch_if_equal_or_greater(Register left, int32_t right, Label if_equal, Label if_greater) {
  branch_if({I32, left, Equal, right}, if_equal);
  x64::Assembler::of(buffer_).jump_if(x64::Condition::Greater, if_greater);
}

void MacroAssembler::negate_and_branch_unless_positive(Register value, Label label) {
  negate(I32, value);
  x64::Assembler::of(buffer_).jump_if(x64::Condition::LessOrEqual, label);
}

void MacroAssembler::decrement_and_branch_if_negative(MachineType type, Address counter, Label label) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  as.dec(x64::memory_of(type, counter));
  as.jump_if(x64::Condition::Sign, label);
}

void MacroAssembler::jump_through_table(Register index, int count, FunctionRef<Label(int)> target) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  const Label table = as.new_label();
  x64::jump_through_table(as, x64::Reg64(index.number()), table);
  as.bind(table);
  for (int i = 0; i < count; ++i) as.emit_distance_to(target(i));
}

void MacroAssembler::trap() { x64::Assembler::of(buffer_).ud2(); }

// Each access is one instruction. See turn_fault_into_exception().
uint32_t MacroAssembler::position_of_next_fault() const { return position() + 1; }

void MacroAssembler::enter_frame() {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  as.push(rbp);
  as.mov(rbp, rsp);
}

void MacroAssembler::leave_frame() { x64::Assembler::of(buffer_).leave(); }
void MacroAssembler::return_to_caller() { x64::Assembler::of(buffer_).ret(); }
void MacroAssembler::store_any_arguments() { x64::store_any_arguments(x64::Assembler::of(buffer_)); }

void MacroAssembler::call_method() { x64::call_method(x64::Assembler::of(buffer_)); }
void MacroAssembler::call_stub(Stub stub) { x64::Assembler::of(buffer_).call_stub(stub); }
void MacroAssembler::jump_to_stub(Stub stub) { x64::Assembler::of(buffer_).jump_to_stub(stub); }

void MacroAssembler::call_function(const void* function) {
  x64::Assembler& as = x64::Assembler::of(buffer_);
  as.mov(rdi, rax);
  as.mov(rsi, rbx);
  as.mov(rdx, rcx);
  x64::call_vm_function(as, function);
}

void MacroAssembler::branch_unless_subtype(Label label) { x64::check_subtype(x64::Assembler::of(buffer_), label); }

// For an interface, the stub does not call C++, and so it keeps xmm0.
void MacroAssembler::branch_unless_implements(Label label) {
  call_stub(Stub::IsSecondarySubtype);
  x64::Assembler::of(buffer_).jump_if(x64::Condition::NotEqual, label);
}

}  // namespace ijen::codegen
