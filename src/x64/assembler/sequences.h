// Runs of instructions that stubs, intrinsics and bytecode templates share.
#pragma once

#include <functional>

#include "x64/assembler/assembler.h"

namespace ijen::x64 {

// Takes code for a rare case, to be written after the rest, and gives its label.
using Defer = std::function<Label(std::function<void()>)>;

// The heap barriers of generated code: the twin of object/barrier.h. Each store is the first instruction written, so
// that it can stand for a null check. They may change rax.
void load_value(Assembler& as, BasicType type, const Reg& to, const RegExp& from);
void store_value(Assembler& as, BasicType type, const RegExp& to, const Reg& value);
void after_reference_write(Assembler& as, const RegExp& place);

// The barriers of a collector that marks a snapshot; for any other they write nothing. While it marks, they log the
// reference that is about to be overwritten, or the weak one that has just been read. Otherwise they cost a comparison
// and a jump. They keep every register, reach no safepoint, and change the flags and the red zone. Without `defer`, the
// logging is in line.
//
// The place may be in a null object, so this comes before the store is recorded as a null check.
void before_reference_write(Assembler& as, const RegExp& place, const Defer& defer = {});
void after_weak_read(Assembler& as, const Reg& value, const Defer& defer = {});
// Leaves the flags "not equal" if a snapshot is being marked.
void test_marking(Assembler& as);

void full_fence(Assembler& as);

// Takes the monitor of an object that is not null, if it is free or the thread's newest and the lock stack has room.
// Changes `entry` and `tag`.
void try_lock(Assembler& as, const Reg& object, const Reg64& entry, const Reg& tag, Label slow);

// Converts a float or a double to an integer of the width of `to`, as Java does. Changes xmm0.
void truncate(Assembler& as, const Reg& to, const Xmm& value, bool is_float, const Defer& defer);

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
