// Runs of instructions for objects and calls, which the stubs, the MacroAssembler and the optimizer's back end share.
#pragma once

#include <span>

#include "base/function_ref.h"
#include "x64/assembler/assembler.h"

namespace ijen::x64 {

// The heap barriers of generated code: the twin of object/barrier.h. Each store is the first instruction written, so
// that it can stand for a null check. They may change rax.
void load_value(Assembler& as, BasicType type, const Reg& to, const RegExp& from);
void store_value(Assembler& as, BasicType type, const RegExp& to, const Reg& value);
// One line of the card table covers 32 KiB, so processors that mark cards again and again would contend for it.
enum class CardMark : uint8_t { Always, UnlessDirty };
void after_reference_write(Assembler& as, const RegExp& place, const Reg64& temporary = rax,
                           CardMark mark = CardMark::Always);
void after_field_write(Assembler& as, const Reg& object, int offset, const Reg64& temporary, CardMark mark);

// The barriers of a collector that marks a snapshot at the beginning (SATB); for any other they write nothing. While it
// marks, they enqueue the reference that is about to be overwritten, or the weak one that has just been read. Otherwise
// they cost a comparison and a jump. They keep every register, reach no safepoint, and change the flags and the red
// zone. Without `defer`, the logging is in line.
//
// The place may be in a null object, so this comes before the store is recorded as a null check.
void before_reference_write(Assembler& as, const RegExp& place, const Defer& defer = {});
void after_weak_read(Assembler& as, const Reg& value, const Defer& defer = {});
// Leaves the flags "not equal" if a snapshot is being marked.
void test_marking(Assembler& as);

// The barriers that only the concurrent collector has, on the same terms. The first replaces an original that has just
// been loaded with its copy. The second clears a referent that is dead, and the third updates the place itself, since
// an atomic instruction takes what it holds as bits.
void after_reference_read(Assembler& as, const Reg& value, const Defer& defer = {});
void before_weak_read(Assembler& as, const RegExp& place, const Defer& defer = {});
void before_reference_exchange(Assembler& as, const RegExp& place, const Defer& defer = {});
// Leaves the flags "not equal" if objects are being moved.
void test_evacuating(Assembler& as);

void full_fence(Assembler& as);

// Takes the monitor of an object that is not null, if it is free or among the thread's newest few, and the lock stack
// has room. Changes `entry` and `tag`.
void try_lock(Assembler& as, const Reg& object, const Reg64& entry, const Reg& tag, Label slow, const Defer& defer);

// Pops the thread's newest lock entry, which is at `entry` and is for `object`, and frees the monitor unless the flags
// meet `is_recursive`. Changes `entry` and `temporary`, which may be the same.
void unlock_newest(Assembler& as, const Reg64& entry, const Reg& object, const Reg32& temporary, Condition is_recursive,
                   Label wake_sleeper);

// Looks for a type in the SecondaryTable of a class. If it is there, the flags say "equal" and `entry` has the address
// of its Secondary. Without `defer`, the search of a table that is not hashed is in line.
void find_secondary(Assembler& as, const Reg64& klass, const Reg64& entry, const Reg32& wanted,
                    const Defer& defer = {});
// The same for a known type, whose address it notes as a relocation.
void find_secondary(Assembler& as, const Reg64& klass, const Reg64& entry, const Class& wanted, const Defer& defer);

// Falls through if the class rax is a subtype of the class rbx. Changes rcx and rdx.
void check_subtype(Assembler& as, Label not_a_subtype);

// Finds the method for a receiver of class rax and the resolved method rbx, into rcx. Changes rdx.
void select_from_tables(Assembler& as, Label not_in_tables);

// Of the method rbx. In debuggable code they go through a stub; see debugging/attention.h.
void call_method(Assembler& as);
void jump_to_method(Assembler& as);

// Into eax, for a primitive of method handles.
void load_last_argument(Assembler& as, int argument_slots);
// Where a NativeEntryPoint has the address of its stub. Changes rbx.
Address downcall_stub_of(Assembler& as, const Reg64& entry_point);

// Jumps by the entry at `index` of a table that emit_distance_to() has written. Changes `index` and rax.
void jump_through_table(Assembler& as, const Reg64& index, Label table);

// The second undoes the first.
void push_all(Assembler& as, std::span<const Reg64> registers);
void pop_all(Assembler& as, std::span<const Reg64> registers);

// At a method's entry: calls C++ that reaches no safepoint, and keeps rbx and the argument registers.
void keeping_arguments(Assembler& as, FunctionRef<void()> call);

// Stores the arguments of the method rbx, however many, in its frame. Leaves its MethodInfo in rdi.
void store_any_arguments(Assembler& as);

}  // namespace ijen::x64
