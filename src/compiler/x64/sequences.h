// Runs of instructions that stubs, intrinsics and bytecode templates share.
#pragma once

#include "compiler/x64/assembler.h"

namespace ijen::x64 {

// The heap barriers of generated code: the twin of object/barrier.h. Each store is the first instruction written, so
// that it can stand for a null check. They may change rax.
void load_value(Assembler& as, BasicType type, const Reg& to, const RegExp& from);
void store_value(Assembler& as, BasicType type, const RegExp& to, const Reg& value);
void after_reference_write(Assembler& as, const RegExp& place);

void full_fence(Assembler& as);

// Falls through if the class rax is a subtype of the class rbx. Changes rcx and rdx.
void check_subtype(Assembler& as, Label not_a_subtype);

// Finds the method for a receiver of class rax and the resolved method rbx, into rcx. Changes rdx.
void select_from_tables(Assembler& as, Label not_in_tables);

// At a method's entry: calls C++ that reaches no safepoint, and keeps rbx and the argument registers.
void keeping_arguments(Assembler& as, FunctionRef<void()> call);

// With rbp pushed and set: leaves the frame and throws StackOverflowError in the caller, if the frame would
// reach further past the limit than the VM can cope with.
void refuse_huge_frame(Assembler& as, const RegExp& new_stack_pointer);

// Stores the arguments of the method rbx, however many, in its frame. Leaves its MethodInfo in rdi.
void store_any_arguments(Assembler& as);

}  // namespace ijen::x64
